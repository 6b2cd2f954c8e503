# Runs a command of yours on each driver, with no recipe. It is red unless the command passes and reaches the driver.
name: command
on: [push, pull_request]
permissions: {contents: read}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {submodules: recursive, persist-credentials: false}
      - run: make # whatever builds or installs your program
      - uses: OWNER/harness@REF
        with:
          command: make check
