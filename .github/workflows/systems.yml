# The tests and the standalone program, on each real system.
name: systems

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: systems-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the tests install the last release from the history
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Test as root, which the test LAN needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends nftables wireguard-go wireguard-tools
          sudo env "PATH=$PATH" "UV_PYTHON=$UV_PYTHON" uv run --group dev pytest
          sudo env "PATH=$PATH" "UV_PYTHON=$UV_PYTHON" uv run --group dev pytest tests/packaging
      - name: Test
        if: runner.os != 'Linux'
        run: uv run --group dev pytest

  standalone:
    strategy:
      fail-fast: false
      matrix:
        # A Linux program needs a C library as new as its builder's, so that one is old.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"
      - run: uv run python scripts/standalone.py
      - run: dist/p2pspite arena greedy random --games 20 --jobs 2
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: p2pspite-${{ runner.os }}-${{ runner.arch }}
          path: dist/
          if-no-files-found: error
