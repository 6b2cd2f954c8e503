# Add this job to project.yml, and make a pipeline schedule. It compares each night with the one before.
nightly:
  extends: harness
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - harness ci nightly --full --bisect
  cache:
    paths: [harness-ci/cache.tar.zst, harness-ci/last-run/]
