name: harness
on: [push, pull_request]
permissions: {contents: read}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {submodules: recursive, persist-credentials: false}
      - uses: OWNER/harness@REF
