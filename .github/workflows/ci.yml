name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    env:
      # A missing program fails its tests instead of skipping them.
      REQUIRE_SERVICES: "1"
    steps:
      - uses: actions/checkout@v6
      # Docker Compose and Go come with the runner.
      - name: Install the programs that the tests start
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends redis-server postgresql nginx
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      # The conformance suite does not run on Node 20, so it gets a Node of its own.
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: echo "CONFORMANCE_NODE=$(command -v node)" >> "$GITHUB_ENV"
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
