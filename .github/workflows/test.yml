name: Test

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
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      FARHAND_TEST_DOCKER: "0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          package-manager-cache: false
      # A suite whose program is missing is skipped, and says why.
      - name: Install what the tests use
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends fish git-lfs nginx openssh-server pgbouncer redis-server zsh
      - name: Install what the tests use
        if: runner.os == 'macOS'
        run: |
          brew install bash fish git-lfs pgbouncer redis
          echo 'FARHAND_TEST_CHROMIUM=/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' >> "$GITHUB_ENV"
      - run: npm test
