name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # Debian packages the browser and the sandbox that the slow tests use.
    container:
      image: node:20-bookworm
      options: --privileged # bubblewrap makes namespaces
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install --yes python3-venv
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --requirement requirements.lock --editable .
      - run: hypotree demo
      # The other folders start POSIX shells, or use file names that Windows forbids.
      - run: >-
          python -m pytest -n auto -m "not slow"
          tests/model tests/store tests/asp tests/rules tests/engine tests/planning tests/tools
      - if: runner.os == 'macOS'
        run: python -m pytest -n auto -m "not slow" tests/project tests/transfer tests/runner tests/cli
