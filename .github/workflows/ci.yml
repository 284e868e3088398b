name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: bash .ci/run

  # On Linux, `.ci/run` includes these two commands.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        # On Windows this puts the bash of Git for Windows on PATH, which the tests use.
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: '3.13'
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: npm ci --no-audit --no-fund
      - run: npm test
      - run: npm run lint
