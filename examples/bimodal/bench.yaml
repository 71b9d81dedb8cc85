# docs/explain.md walks through this.
benchmarks:
  search:
    command: python3 search.py
runs: 30
