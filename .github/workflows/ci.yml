name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]  # the oldest and the newest
    env:
      SUMSEP_MIRROR: ${{ github.workspace }}/../mirror
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - uses: actions/cache@v6
        with:
          path: ~/.cache/sumsep
          key: data-${{ hashFiles('data/sources.yaml') }}
      - name: Fill the mirror
        run: |
          make .venv/.dev
          env -u SUMSEP_MIRROR .venv/bin/sumsep data fetch --to "$SUMSEP_MIRROR"
          env -u SUMSEP_MIRROR .venv/bin/python .github/fetch_originals.py "$SUMSEP_MIRROR"
      - run: .ci/run

  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: make test-lowest

  databases:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install the servers
        run: |
          sudo apt-get update
          sudo apt-get install --yes postgresql mariadb-server-core
      - run: make test-databases
