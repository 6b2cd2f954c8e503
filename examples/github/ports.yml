# Tests every port of a ports tree, in two shards. What has not changed comes from the cache.
name: ports
on: [push, pull_request]
permissions: {contents: read}
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: OWNER/harness@REF
        with:
          arguments: --all --shard ${{ matrix.shard }}/2

  # The verdict is this job's. It is red if a test failed, or if a shard is missing.
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v7
        with: {pattern: harness-shard-*, path: shards}
      - run: find shards -maxdepth 2 -name run.tar -execdir tar --no-same-owner -xf run.tar \;
      - uses: OWNER/harness@REF
        with:
          arguments: merge shards
          cache-size: 0
