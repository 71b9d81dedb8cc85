# Several jobs measure at once, and one files for all of them.
name: Benchmarks
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: write
  issues: write
  pull-requests: write
  statuses: write
jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: for run in 1 2 3; do cargo bench > "results-$run.txt"; done
      - uses: OWNER/stepwatch@main
        with:
          results: results-*.txt
          config: os=${{ matrix.os }}
          file-issues: false
  file:
    needs: measure
    if: ${{ !cancelled() && github.event_name == 'push' }}
    # A group cancels a waiting job when another arrives. That loses nothing here: the next files for both.
    concurrency: stepwatch-file
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/stepwatch@main
