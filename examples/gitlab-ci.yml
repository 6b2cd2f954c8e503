# Copy it to .gitlab-ci.yml. The variable HARNESS_IMAGE names an image that was built from the harness's Dockerfile.
.harness:
  image:
    name: $HARNESS_IMAGE
    entrypoint: [""]
  variables:
    HARNESS_CACHE: $CI_PROJECT_DIR/.cache/harness # GitLab caches only what lies in the checkout
    GIT_DEPTH: 0 # --changed-since needs the history
  before_script:
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
  after_script:
    - harness report
    - cp -r logs/latest/ results
    - harness gc --max-size 6G
  artifacts:
    when: always
    paths: [results/] # the whole run, with report/index.html
    reports:
      junit: results/junit.xml

merge-request:
  extends: .harness
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  # It reads the nights' cache and records, if "Use separate caches for protected branches" is off.
  cache:
    key: harness
    paths: [.cache/harness/, logs/]
    policy: pull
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
