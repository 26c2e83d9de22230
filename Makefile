PYTHON ?= python3
BIN := .venv/bin
VENV := .venv/.installed
TOOLCHAINS := $(patsubst %/package.json,%/node_modules/.installed,$(wildcard tests/toolchains/*/package.json))
OLDEST_TOOLCHAINS := $(patsubst %/package.json,%/node_modules/.installed,$(wildcard tests/toolchains/oldest/*/package.json))
JAVASCRIPT := "clients/**/*.{js,cjs,ts,tsx,css}" "tests/benchmarks/*.cjs" "tests/components/*.cjs" "tests/exactness/**/*.cjs" eslint.config.mjs
PROTOS := $(wildcard proto/proof_replay/v1/*.proto)
DASHBOARD := clients/python/proof_replay/web/static/index.html
NODE_CLIENT := clients/typescript/dist/index.js
PARSER := clients/recorder/proof_replay_recorder/vendor/acorn.cjs
SETUP := $(VENV) $(PARSER) $(TOOLCHAINS) $(DASHBOARD) $(NODE_CLIENT)
# Tests wait for processes much of the time.
PYTEST := $(BIN)/pytest -n $(shell echo $$(($$(getconf _NPROCESSORS_ONLN) + 1))) --dist worksteal $(PYTEST_FLAGS)
REAL_SUITES := tests/real_suites/node_modules/.installed
NODE_MAJORS := 22 24
PYTHONS := 3.11 3.12 3.13
MAC_LIKE_CORE := tests/daemon tests/proof/test_proven.py tests/gate tests/challenge/test_swaps.py tests/challenge/test_verify.py \
	tests/graph/test_live.py tests/editors/test_lsp.py
SCALES := 1 10

# An installed package has its bytecode. Without it, each of the tests' commands would compile the product again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup tools unit test lint lint-action format stubs dashboard vsix demo bench matrix mac-like soak release-baselines

setup: $(SETUP)

# Only these files are named, since importing the others would take seconds.
unit: $(VENV)
	$(BIN)/pytest --quiet -n 2 -m unit tests/rules $(shell grep -l 'mark\.unit' tests/*/test_*.py) $(PYTEST_FLAGS)

test: $(SETUP)
	$(PYTEST) -m "not wide and not soak"

lint: $(VENV) $(DASHBOARD) $(NODE_CLIENT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy proto/generate_stubs.py clients/build_hook.py
	$(BIN)/lint-imports --no-cache
	$(BIN)/python proto/generate_stubs.py --check
	npx --no-install buf lint proto
	for api in proto/released/*.binpb; do npx --no-install buf breaking proto --against $$api || exit; done
	npx --no-install eslint .
	npx --no-install prettier --check $(JAVASCRIPT)
	npx --no-install tsc -p clients/recorder
	npx --no-install tsc -p clients/dashboard
	npx --no-install tsc -p clients/vscode

lint-action: tools
	.tools/programs/bin/actionlint .github/workflows/*.yml deploy/github-action/example-workflow.yml

format: $(VENV) node_modules/.installed
	npx --no-install prettier --log-level warn --write $(JAVASCRIPT)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

stubs: $(VENV)
	$(BIN)/python proto/generate_stubs.py

dashboard: $(DASHBOARD)

vsix: node_modules/.installed
	npm run build --workspace clients/vscode
	mkdir -p dist
	cd clients/vscode && npx --yes @vscode/vsce@3.9.2 package --no-dependencies --skip-license \
		--allow-missing-repository --out ../../dist/proof-replay.vsix

demo: $(VENV) $(PARSER) $(DASHBOARD)
	$(BIN)/proof-replay demo --no-serve

bench: $(SETUP) $(REAL_SUITES) tests/benchmarks/packages/node_modules/.installed tests/benchmarks/next/node_modules/.installed
	for scale in $(SCALES); do SCALE=$$scale PYTHONPATH=tests $(BIN)/python -m benchmarks $(BENCH) || exit; done

# Every runner, an install on each Python, and the tests that drive Node again on each newer Node.
matrix: $(OLDEST_TOOLCHAINS) .tools/node18/bin/node
matrix: tests/harmless/packages/node_modules/.installed tests/everyday/packages/node_modules/.installed
matrix: tests/components/packages/node_modules/.installed tests/browsers/packages/node_modules/.installed
matrix: tests/languages/packages/node_modules/.installed tests/benchmarks/packages/node_modules/.installed
matrix: $(SETUP) $(REAL_SUITES) $(NODE_MAJORS:%=.tools/node%/bin/node) $(PYTHONS:%=.tools/python%/bin/python)
	$(PYTEST) -m wide
	$(MAKE) mac-like
	for major in $(NODE_MAJORS); do \
		PATH="$(CURDIR)/.tools/node$$major/bin:$$PATH" $(PYTEST) -m "not unit" tests/recorder tests/proof tests/challenge tests/harmless tests/exactness || exit; \
	done

# The core, under those conditions of a Mac that Linux can imitate. tests/support/mac_like lists them.
mac-like: $(SETUP)
	PROOF_REPLAY_TESTS_MAC_LIKE=1 $(PYTEST) -m "not unit and not wide and not soak" $(MAC_LIKE_CORE)

soak: $(SETUP)
	$(PYTEST) -m soak

# What later versions are held to: this version's API, and a ledger that it wrote.
release-baselines: $(SETUP)
	npx --no-install buf build proto --exclude-source-info --output proto/released/$$($(BIN)/proof-replay --version | sed 's/.* //').binpb
	PYTHONPATH=tests $(BIN)/python -m support.stored_ledgers

$(DASHBOARD): node_modules/.installed $(PROTOS) $(shell find clients/dashboard -name generated -prune -o -type f -print)
	npm run build --workspace clients/dashboard

$(PARSER): node_modules/.installed clients/recorder/bundle-parser.cjs
	node clients/recorder/bundle-parser.cjs

$(NODE_CLIENT): node_modules/.installed $(PROTOS) $(wildcard clients/typescript/src/*.ts)
	npm run build --workspace clients/typescript

.tools/node%/bin/node:
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/node$*" --channel conda-forge nodejs=$*

.tools/python%/bin/python:
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/python$*" --channel conda-forge python=$*

tools: .tools/programs/bin/actionlint

# After Node, so that one micromamba runs at a time.
.tools/programs/bin/actionlint: | .tools/node24/bin/node
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools/programs" --channel conda-forge actionlint grpcurl nvim

# The install bundles the parser, and must not start an `npm ci` beside this one.
$(VENV): pyproject.toml requirements-dev.txt | node_modules/.installed
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or later. Name one, as in: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt --editable .
	touch $@

node_modules/.installed: package-lock.json
	npm ci --no-audit --no-fund --ignore-scripts
	touch $@

%/node_modules/.installed: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund --ignore-scripts
	touch $@
