name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # The second is Apple Silicon.
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # Build folders are not cached: whisper.cpp is compiled for the runner's own processor.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/biseo-tests
          key: tests-${{ matrix.os }}-${{ hashFiles('scripts/test', 'models/catalogue.toml') }}
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - name: Allow the sandbox its user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, name: linux-x86_64 }
          - { os: macos-15, name: macos-arm64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      # For any processor of its kind (on x86-64, any with AVX2), and not only the runner's.
      GGML_NATIVE: "OFF"
    steps:
      - uses: actions/checkout@v4
      - run: scripts/run --version
      - run: tar -czf biseo-${{ matrix.name }}.tar.gz -C target/release biseo
      - uses: actions/upload-artifact@v4
        with:
          name: biseo-${{ matrix.name }}
          path: biseo-${{ matrix.name }}.tar.gz
