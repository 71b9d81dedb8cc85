# .github/workflows/post-comparison.yml
# A fork's job cannot comment. This one can, and runs none of the fork's code.
name: Post the benchmark comparison
on:
  workflow_run:
    workflows: [Benchmarks]
    types: [completed]
permissions:
  actions: read
  contents: read
  pull-requests: write
  statuses: write
jobs:
  post:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/stepwatch@main
