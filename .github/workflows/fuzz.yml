name: Fuzz
on:
  schedule:
    - cron: "17 3 * * 1,4"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      # For the seeds of other processors and of Mach-O.
      - run: sudo apt-get update && sudo apt-get install --yes clang lld
      - run: cargo install cargo-fuzz --version 0.13.2 --locked
      # Each run goes on from the inputs that the last one kept.
      - uses: actions/cache@v4
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ github.run_id }}
          restore-keys: fuzz-corpus-
      - run: python3 scripts/fuzz.py --seconds 120
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: fuzz/artifacts
