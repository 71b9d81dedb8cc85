# stepwatch watches itself: the commit's own build measures, stores and judges. See benchmarks/README.md.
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
env:
  SERIES: 2000
  RUNS: 10
jobs:
  benchmarks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Build
        run: |
          cargo build --release --locked --package stepwatch --package stepwatch-sim
          echo "$PWD/target/release" >> "$GITHUB_PATH"
      - name: Measure the commands
        run: |
          python3 scripts/write_benchmark_inputs.py target/benchmarks --binaries target/release --series "$SERIES"
          stepwatch run benchmarks/commands.yaml --runs "$RUNS" --out target/commands.csv
      - name: Measure the lexer of stepwatch-inputs
        run: |
          for run in 1 2 3; do
            cargo bench --locked --package stepwatch-inputs -- --warm-up-time 1 --measurement-time 2 > "target/lexer-$run.txt"
          done
      - uses: ./
        with:
          working-directory: benchmarks
          results: |
            ../target/commands.csv
            ../target/lexer-*.txt
