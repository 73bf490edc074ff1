name: test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # Everything, on Linux, with no network but loopback. It has a pass as a Mac, and one as a user with no sandbox.
  all:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo --preserve-env=CI,GITHUB_STEP_SUMMARY env "PATH=$PATH" bash .ci/run

  scenarios:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        shard: [1, 2]
        include:
          - { os: ubuntu-latest, specs: e2e/ }
          - { os: macos-latest, specs: e2e/agents/ e2e/plugins/ }
          # Those of them that need a POSIX shell skip themselves.
          - { os: windows-latest, specs: e2e/agents/scenarios.spec.ts }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - name: Set up the sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap ripgrep
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: node dist/helpers/bin/main.js install codex
      - run: npx playwright test ${{ matrix.specs }} --shard=${{ matrix.shard }}/2 --reporter=list,blob
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: blob-${{ matrix.os }}-${{ matrix.shard }}
          path: blob-report

  report:
    needs: scenarios
    if: ${{ !cancelled() }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: npm ci
      - uses: actions/download-artifact@v7
        with:
          pattern: blob-${{ matrix.os }}-*
          merge-multiple: true
          path: blob-report
      - run: npx playwright merge-reports --config=playwright.config.ts blob-report
      - uses: actions/upload-artifact@v7
        with:
          name: report-${{ matrix.os }}
          path: test-results/report
