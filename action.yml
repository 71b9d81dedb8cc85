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
    value: ${{ steps.compare.outputs.file }}

runs:
  using: composite
  steps:
    - name: Look for stepwatch
      id: plan
      shell: bash
      env:
        RESULTS: ${{ inputs.results }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        if [[ -n $PULL_REQUEST ]]; then
          task=compare
        elif [[ -z $RESULTS && $GITHUB_EVENT_NAME == workflow_run ]]; then
          task=post
        else
          task=record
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

    - name: Record and analyse
      if: steps.plan.outputs.task == 'record'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        RESULTS: ${{ inputs.results }}
        CONFIG: ${{ inputs.config }}
        FACTS: ${{ inputs.facts }}
        ARTIFACTS: ${{ inputs.artifacts }}
        REMOTE: ${{ inputs.remote }}
        DATA_BRANCH: ${{ inputs.data-branch }}
      run: |
        source "$GITHUB_ACTION_PATH/action/inputs.sh"
        sync_store --pull-only
        if [[ -n $RESULTS ]]; then
          add_flags --config "$CONFIG"
          add_flags --fact "$FACTS"
          add_flags --artifact "$ARTIFACTS"
          add_files "" "$RESULTS"
          stepwatch ingest "${arguments[@]}"
          # Saves the run whatever follows, and lets the analysis see those of the jobs beside this one.
          sync_store
        fi
        stepwatch analyze
        # Gives new incidents their final ids, and learns of the issues that other jobs have just filed.
        sync_store

    - name: File issues
      if: steps.plan.outputs.task == 'record' && inputs.file-issues == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        STEPWATCH_FORGE_TOKEN: ${{ inputs.token }}
        REMOTE: ${{ inputs.remote }}
        DATA_BRANCH: ${{ inputs.data-branch }}
      run: |
        source "$GITHUB_ACTION_PATH/action/inputs.sh"
        # A forge may refuse an edit because a job beside this one is making it.
        for attempt in 1 2 3; do
          status=0
          stepwatch file || status=$?
          # Filing that fails halfway has links to keep too.
          sync_store
          if [[ $status == 0 || $attempt == 3 ]]; then
            exit "$status"
          fi
          sleep $((1 + RANDOM % 8))
        done

    - name: Fail on an open regression
      if: steps.plan.outputs.task == 'record' && inputs.fail-on-regression == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: stepwatch analyze --fail-on-regression

    - name: Compare with the base branch
      id: compare
      if: steps.plan.outputs.task == 'compare' && inputs.results != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        RESULTS: ${{ inputs.results }}
        CONFIG: ${{ inputs.config }}
        FACTS: ${{ inputs.facts }}
        STEPWATCH_FORGE_TOKEN: ${{ inputs.token }}
        FAIL_ON_REGRESSION: ${{ inputs.fail-on-regression }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REMOTE: ${{ inputs.remote }}
        DATA_BRANCH: ${{ inputs.data-branch }}
      run: |
        source "$GITHUB_ACTION_PATH/action/inputs.sh"
        sync_store --pull-only
        add_flags --config "$CONFIG"
        runs=$(stepwatch runs --json --branch="$GITHUB_BASE_REF" ${arguments[@]+"${arguments[@]}"})
        if [[ $runs != *stored_at* ]]; then
          echo "::notice::The base branch has no benchmark results yet, so there is nothing to compare with."
          exit 0
        fi
        add_flags --fact "$FACTS"
        add_files --diff= "$RESULTS"
        if [[ $FAIL_ON_REGRESSION == true ]]; then
          arguments+=(--fail-on-regression)
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/stepwatch-comparison-XXXXXXXX")
        status=0
        stepwatch compare --base-commit="$GITHUB_BASE_REF" "${arguments[@]}" --pr "$PULL_REQUEST" --save "$folder/$PULL_REQUEST.json" || status=$?
        if [[ -s $folder/$PULL_REQUEST.json ]]; then
          echo "file=$folder/$PULL_REQUEST.json" >> "$GITHUB_OUTPUT"
          # These jobs have a token that cannot comment.
          if [[ $HEAD_REPOSITORY != "$GITHUB_REPOSITORY" || $GITHUB_ACTOR == 'dependabot[bot]' ]]; then
            echo "artifact=${folder##*/}" >> "$GITHUB_OUTPUT"
          fi
        fi
        exit "$status"

    - name: Leave the comparison for a trusted job
      if: always() && steps.compare.outputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.compare.outputs.artifact }}
        path: ${{ steps.compare.outputs.file }}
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
