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
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --changed-since needs the history
          persist-credentials: false # the recipes are a stranger's, so the token must not stay in .git
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # A pull request reads the nightly job's cache and record, and writes neither.
      - uses: actions/cache/restore@v5
        with:
          path: /cache
          key: harness-cache-
          restore-keys: harness-cache-
      - run: harness build --changed-since "origin/$GITHUB_BASE_REF" --shard "$SHARD" --logs shard
        # The first two may be unset. Reading what the nights have signed takes a public key, and no secret.
        env:
          HARNESS_SHARED_CACHE: ${{ vars.HARNESS_SHARED_CACHE }}
          HARNESS_TRUSTED_KEYS: ${{ vars.HARNESS_TRUSTED_KEYS }}
          HARNESS_SHARED_CACHE_READ_ONLY: "1"
      # It is packed, since an artifact loses hidden files and executable bits, and refuses some names.
      - if: ${{ !cancelled() }}
        run: cd shard && tar -cf ../shard.tar 2*
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: shard.tar

  report:
    needs: build
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: ${{ vars.HARNESS_IMAGE }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache/restore@v5
        with:
          path: logs/2*
          key: harness-nights-
          restore-keys: harness-nights-
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - run: find shards -maxdepth 2 -name shard.tar -execdir tar --no-same-owner -xf shard.tar \;
      # This fails if a test did, or if a shard is missing. The job's summary gets the diff against the last night.
      - run: harness merge shards
      - if: ${{ !cancelled() }}
        run: harness report latest -o report
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: results
          path: |
            report/
            logs/latest/junit.xml
            logs/latest/findings.sarif
