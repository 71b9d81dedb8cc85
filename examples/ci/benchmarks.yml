# .github/workflows/benchmarks.yml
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
  benchmarks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: for run in 1 2 3; do cargo bench > "results-$run.txt"; done
      - uses: OWNER/stepwatch@main
        with:
          results: results-*.txt
