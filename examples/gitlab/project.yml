harness:
  image: debian:trixie
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0" # the comparison needs the target branch's commit
    GIT_SUBMODULE_STRATEGY: recursive
    HARNESS_DISPOSABLE: "1" # no container can start in this one, so the harness installs packages into it
  before_script:
    - |
      if ! command -v harness; then
        apt-get -qq update
        apt-get -qqy install --no-install-recommends ca-certificates ccache git libseccomp2 patch pipx
        PIPX_BIN_DIR=/usr/bin pipx install git+https://HOST/OWNER/harness@REF
      fi
  script:
    - harness ci --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  cache: {key: $CI_JOB_NAME_SLUG, paths: [harness-ci/cache.tar.zst], when: always}
  artifacts:
    when: always
    paths: [harness-ci/results/]
    reports: {junit: harness-ci/results/junit.xml}
