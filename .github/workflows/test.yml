name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      # Tests put sockets there, and macOS allows their paths only 103 bytes.
      TMPDIR: /tmp
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Add what the tests' own shell commands need
        if: runner.os == 'macOS'
        run: |
          brew install gnu-sed coreutils
          tools="$RUNNER_TEMP/tools"
          mkdir "$tools"
          # Only these three, so that the product still meets the system's other programs.
          for name in sed cp truncate; do ln -s "$(command -v "g$name")" "$tools/$name"; done
          printf '#!/bin/sh\nexec "%s" "$@"\n' '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' > "$tools/chromium"
          chmod +x "$tools/chromium"
          echo "$tools" >> "$GITHUB_PATH"
      - run: make --jobs 3 setup
      - run: make test
