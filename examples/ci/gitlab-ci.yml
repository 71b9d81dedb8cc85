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
    - command -v stepwatch || (cd / && cargo install --locked --root "$CI_PROJECT_DIR/.tools" --git https://github.com/OWNER/stepwatch stepwatch)
    - for run in 1 2 3; do cargo bench > "results-$run.txt"; done

benchmarks:
  extends: .stepwatch
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - stepwatch ci results-*.txt --push-with-forge-token

compare:
  extends: .stepwatch
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  allow_failure: true
  script:
    - stepwatch ci results-*.txt --fail-on-regression
