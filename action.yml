name: stepwatch
description: Keeps benchmark results on a data branch, files regressions as issues, and checks pull requests
branding:
  icon: activity
  color: blue

inputs:
  results:
    description: >-
      The result files, folders or patterns, one on each line. Without any, a workflow_run job posts the
      comparisons of the run that started it, and any other job only analyses and files.
    default: ""
  measure:
    description: Whether to build and run the benchmarks with the commands in stepwatch.toml, in place of `results`
    default: "false"
  versus:
    description: With `measure`, how long a pull request may take to build its base too and run both in turns, such as 30m
    default: ""
  work:
    description: About how long confirming and bisecting may take, such as 20m. Without it, neither is done.
    default: ""
  config:
    description: KEY=VALUE pairs that make separate series, such as os=linux, one on each line
    default: ""
  facts:
    description: KEY=VALUE pairs to keep beside the run, one on each line
    default: ""
  artifacts:
    description: NAME=PATH or NAME=URL to keep with the run, one on each line
    default: ""
  token:
    description: The token for issues, comments and statuses. The data branch uses the checkout's credentials.
    default: ${{ github.token }}
  file-issues:
    description: Whether to file issues
    default: "true"
  fail-on-regression:
    description: Whether a pull request's regression, or on a push an open one, fails the job
    default: "false"
  remote:
    description: The checkout's remote that has the data branch
    default: origin
  data-branch:
    description: The branch that keeps the history
    default: stepwatch-data
  working-directory:
    description: The folder to run in, within the checkout
    default: .

outputs:
  comparison:
    description: The path of a pull request's saved comparison, if there is one
    value: ${{ steps.ci.outputs.file }}

runs:
  using: composite
  steps:
    - name: Look for stepwatch
      id: plan
      shell: bash
      env:
        RESULTS: ${{ inputs.results }}
        MEASURE: ${{ inputs.measure }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        if [[ -n $RESULTS || $MEASURE == true ]]; then
          task=ci
        elif [[ -n $PULL_REQUEST ]]; then
          task=none
        elif [[ $GITHUB_EVENT_NAME == workflow_run ]]; then
          task=post
        else
          task=ci
        fi
        echo "task=$task" >> "$GITHUB_OUTPUT"
        if ! command -v stepwatch; then
          cd "$GITHUB_ACTION_PATH"
          sources=$(find Cargo.lock Cargo.toml crates -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat | git hash-object --stdin)
          echo "build=stepwatch-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$sources" >> "$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/stepwatch/bin" >> "$GITHUB_PATH"
        fi

    - name: Restore an earlier build
      id: cache
      if: steps.plan.outputs.build != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/stepwatch/bin
        key: ${{ steps.plan.outputs.build }}

    - name: Build stepwatch
      if: steps.plan.outputs.build != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path crates/stepwatch --root "$RUNNER_TEMP/stepwatch" --target-dir "$RUNNER_TEMP/stepwatch/target"

    - name: Keep the build
      if: steps.plan.outputs.build != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/stepwatch/bin
        key: ${{ steps.plan.outputs.build }}

    - name: Record a push, or compare a pull request
      id: ci
      if: steps.plan.outputs.task == 'ci'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        RESULTS: ${{ inputs.results }}
        MEASURE: ${{ inputs.measure }}
        CONFIG: ${{ inputs.config }}
        FACTS: ${{ inputs.facts }}
        ARTIFACTS: ${{ inputs.artifacts }}
        WORK: ${{ inputs.work }}
        VERSUS: ${{ inputs.versus }}
        STEPWATCH_FORGE_TOKEN: ${{ inputs.token }}
        FILE_ISSUES: ${{ inputs.file-issues }}
        FAIL_ON_REGRESSION: ${{ inputs.fail-on-regression }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REMOTE: ${{ inputs.remote }}
        DATA_BRANCH: ${{ inputs.data-branch }}
      run: |
        source "$GITHUB_ACTION_PATH/action/inputs.sh"
        add_flags --config "$CONFIG"
        add_flags --fact "$FACTS"
        add_flags --artifact "$ARTIFACTS"
        add_flags --work "$WORK"
        add_flags --versus "$VERSUS"
        add_files "$RESULTS"
        [[ $MEASURE != true ]] || arguments+=(--measure)
        [[ $FILE_ISSUES == true ]] || arguments+=(--no-issues)
        [[ $FAIL_ON_REGRESSION != true ]] || arguments+=(--fail-on-regression)
        folder=$(mktemp -d "$RUNNER_TEMP/stepwatch-comparison-XXXXXXXX")
        saved=$folder/$PULL_REQUEST.json
        status=0
        stepwatch ci --remote="$REMOTE" --data-branch="$DATA_BRANCH" --save="$saved" ${arguments[@]+"${arguments[@]}"} || status=$?
        if [[ -s $saved ]]; then
          echo "file=$saved" >> "$GITHUB_OUTPUT"
          # These jobs have a token that cannot comment.
          if [[ $HEAD_REPOSITORY != "$GITHUB_REPOSITORY" || $GITHUB_ACTOR == 'dependabot[bot]' ]]; then
            echo "artifact=${folder##*/}" >> "$GITHUB_OUTPUT"
          fi
        fi
        exit "$status"

    - name: Leave the comparison for a trusted job
      if: always() && steps.ci.outputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.ci.outputs.artifact }}
        path: ${{ steps.ci.outputs.file }}
        retention-days: 1

    - name: Fetch the comparisons
      if: steps.plan.outputs.task == 'post'
      uses: actions/download-artifact@v4
      with:
        pattern: stepwatch-comparison-*
        path: ${{ runner.temp }}/stepwatch-comparisons
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    - name: Post the comparisons
      if: steps.plan.outputs.task == 'post'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        STEPWATCH_FORGE_TOKEN: ${{ inputs.token }}
      run: |
        # A fork wrote the files and their names. `post` checks the pull request's head against this run's.
        shopt -s nullglob
        for file in "$RUNNER_TEMP"/stepwatch-comparisons/{,*/}*.json; do
          if [[ $file =~ /([0-9]+)\.json$ ]]; then
            stepwatch post "$file" --pr "${BASH_REMATCH[1]}"
          fi
        done
