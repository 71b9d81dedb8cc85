# .gitlab-ci.yml
# STEPWATCH_FORGE_TOKEN is a masked CI/CD variable: a project access token with the role Developer and the
# scopes api and write_repository.
.stepwatch:
  image: rust
  variables:
    GIT_DEPTH: "0"
  cache:
    key: stepwatch
    paths: [.tools]
  before_script:
    - export PATH="$PATH:$CI_PROJECT_DIR/.tools/bin"
    - command -v stepwatch || cargo install --locked --root .tools --git https://github.com/OWNER/stepwatch stepwatch
    - for run in 1 2 3; do cargo bench > "results-$run.txt"; done
    - stepwatch sync --pull-only

benchmarks:
  extends: .stepwatch
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # The job's own token cannot push. This keeps the other out of the checkout's files.
    - export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.pushurl
    - export GIT_CONFIG_VALUE_0="${CI_PROJECT_URL%%://*}://oauth2:$STEPWATCH_FORGE_TOKEN@${CI_PROJECT_URL#*://}.git"
    - stepwatch ingest results-*.txt
    - stepwatch sync
    - stepwatch analyze
    - stepwatch sync
    # A forge may refuse an edit because a job beside this one is making it.
    - stepwatch file || { sleep $((5 + RANDOM % 10)); stepwatch sync; stepwatch file; } || status=$?
    - stepwatch sync
    - exit "${status:-0}"

compare:
  extends: .stepwatch
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  allow_failure: true
  script:
    - stepwatch compare --base-commit "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" --diff results-*.txt --pr auto --fail-on-regression
