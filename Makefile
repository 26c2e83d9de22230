PYTHON ?= python3
BIN := .venv/bin
VENV := .venv/.installed
TOOLCHAINS := $(patsubst %/package.json,%/node_modules/.installed,$(wildcard tests/toolchains/*/package.json))
JAVASCRIPT := "clients/**/*.{js,cjs}" "tests/benchmarks/*.cjs" eslint.config.mjs
NODE_MAJORS := 22 24

# An installed package has its bytecode. Without it, each of the tests' commands would compile the product again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test lint lint-action format stubs demo bench matrix

test: $(VENV) $(TOOLCHAINS)
	$(BIN)/pytest -n auto $(PYTEST_FLAGS)

lint: $(VENV) node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy scripts
	$(BIN)/lint-imports --no-cache
	$(BIN)/python scripts/generate_stubs.py --check
	npx --no-install buf lint proto
	npx --no-install eslint .
	npx --no-install prettier --check $(JAVASCRIPT)
	npx --no-install tsc -p clients/recorder

lint-action: .tools/actionlint/bin/actionlint
	$< deploy/github-action/example-workflow.yml

format: $(VENV) node_modules/.installed
	npx --no-install prettier --log-level warn --write $(JAVASCRIPT)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

stubs: $(VENV)
	$(BIN)/python scripts/generate_stubs.py

demo: $(VENV)
	$(BIN)/proof-replay demo --no-serve

bench: $(VENV) $(TOOLCHAINS) tests/benchmarks/packages/node_modules/.installed
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(BENCH)

# The tests that drive Node, again on each newer Node.
matrix: $(VENV) $(TOOLCHAINS) $(NODE_MAJORS:%=.tools/node%/bin/node)
	for major in $(NODE_MAJORS); do \
		PATH="$(CURDIR)/.tools/node$$major/bin:$$PATH" $(BIN)/pytest -n auto tests/recorder tests/verdicts || exit; \
	done

.tools/node%/bin/node:
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/node$*" --channel conda-forge nodejs=$*

.tools/actionlint/bin/actionlint:
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/actionlint" --channel conda-forge actionlint

$(VENV): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt --editable .
	touch $@

node_modules/.installed: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts
	touch $@

%/node_modules/.installed: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund --ignore-scripts
	touch $@
