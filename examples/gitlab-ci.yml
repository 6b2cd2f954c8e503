# Copy it to .gitlab-ci.yml. The variable HARNESS_IMAGE names an image that was built from the harness's Dockerfile.
# To let merge requests reuse the nights' builds, run `harness keys` and set three more variables (see docs/ci.md):
# HARNESS_SHARED_CACHE, HARNESS_TRUSTED_KEYS and, as a protected one that only the nights get, HARNESS_SIGNING_KEY.
.harness:
  image:
    name: $HARNESS_IMAGE
    entrypoint: [""]
  variables:
    HARNESS_CACHE: $CI_PROJECT_DIR/.cache/harness # GitLab caches only what lies in the checkout
    GIT_DEPTH: 0 # --changed-since needs the history
  before_script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - git remote set-url origin "$CI_PROJECT_URL.git" # the runner's address holds the job's token
  after_script:
    - harness report
    - cp -r logs/latest/ results
    - harness gc --max-size 6G
  artifacts:
    when: always
    paths: [results/] # the whole run, with report/index.html
    reports:
      junit: results/junit.xml
      coverage_report: # written under --line-coverage; it marks the shaders' lines in a merge request
        coverage_format: cobertura
        path: results/coverage.xml

merge-request:
  extends: .harness
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    HARNESS_SHARED_CACHE_READ_ONLY: "1"
  # Keep "Use separate caches for protected branches" on: a merge request can edit this file, and name any key.
  cache:
    key: harness-$CI_MERGE_REQUEST_IID
    paths: [.cache/harness/]
  script:
    - harness build --changed-since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"

nightly:
  extends: .harness
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    key: harness
    paths: [.cache/harness/, logs/]
    when: always # a red night is history too
  script:
    - harness nightly --full --keep 14
