# Builds the ports that a pull request touches, and tests them in two shards. Copy it to .github/workflows/.
# The repository variable HARNESS_IMAGE names an image that was built from the harness's Dockerfile.
name: ports
on: pull_request
permissions:
  contents: read

env:
  HARNESS_CACHE: /cache

jobs:
  build:
    runs-on: ubuntu-latest
    container: ${{ vars.HARNESS_IMAGE }}
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      SHARD: ${{ matrix.shard }}/2
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # --changed-since needs the history
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # A pull request reads the nightly job's cache and record, and writes neither.
      - uses: actions/cache/restore@v4
        with:
          path: /cache
          key: harness-cache-
          restore-keys: harness-cache-
      - run: harness build --changed-since "origin/$GITHUB_BASE_REF" --shard "$SHARD" --logs shard
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard/2*/

  report:
    needs: build
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: ${{ vars.HARNESS_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: logs/2*
          key: harness-nights-
          restore-keys: harness-nights-
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      # This fails if a test did, or if a shard is missing. The job's summary gets the diff against the last night.
      - run: harness merge shards
      - if: ${{ !cancelled() }}
        run: harness report latest -o report
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: |
            report/
            logs/latest/junit.xml
