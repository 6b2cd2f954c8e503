# Tests a project or a ports tree each night with Debian's newest packages, and compares with the night before.
name: nightly
on:
  schedule: [{cron: "17 2 * * *"}]
  workflow_dispatch:
permissions: {contents: read}
jobs:
  nightly:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {submodules: recursive, persist-credentials: false}
      - uses: OWNER/harness@REF
        with:
          arguments: nightly --full --bisect
