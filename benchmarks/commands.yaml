# The hot paths, on what scripts/write_benchmark_inputs.py wrote.
folder: ../target/benchmarks
results: none
benchmarks:
  read: {command: ../release/stepwatch read steps.csv}
  detect/steps: {command: ../release/stepwatch detect steps.csv --json}
  detect/pool: {command: ../release/stepwatch detect pool.csv --json}
  compare: {command: ../release/stepwatch compare base.csv diff.csv --json}
  ingest-and-analyze:
    command: rm -rf .stepwatch && ../release/stepwatch ingest steps.csv && ../release/stepwatch analyze
  codediff: {command: ../release/stepwatch codediff --base base --diff diff}
