# Builds and tests every port each night, and compares with the night before. Copy it to .github/workflows/.
# The repository variable HARNESS_IMAGE names an image that was built from the harness's Dockerfile.
name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  nightly:
    runs-on: ubuntu-latest
    container: ${{ vars.HARNESS_IMAGE }}
    env:
      HARNESS_CACHE: /cache
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache/restore@v5
        with:
          path: /cache
          key: harness-cache-${{ github.run_id }}
          restore-keys: harness-cache-
      - uses: actions/cache/restore@v5
        with:
          path: logs/2*
          key: harness-nights-${{ github.run_id }}
          restore-keys: harness-nights-
      - run: harness nightly --full --keep 14
        # All three may be unset. To share the nights' builds, make the key with `harness keys`: see docs/ci.md.
        env:
          HARNESS_SHARED_CACHE: ${{ vars.HARNESS_SHARED_CACHE }}
          HARNESS_TRUSTED_KEYS: ${{ vars.HARNESS_TRUSTED_KEYS }}
          HARNESS_SIGNING_KEY: ${{ secrets.HARNESS_SIGNING_KEY }}
      # A red night is history too, so these steps run after a failure.
      - if: ${{ !cancelled() }}
        run: harness gc --max-size 6G
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: /cache
          key: harness-cache-${{ github.run_id }}
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: logs/2*
          key: harness-nights-${{ github.run_id }}
      # The whole run: junit.xml, findings.sarif, summary.md, report/, and all that `harness reproduce` needs.
      # It is packed, since an artifact loses hidden files and executable bits.
      - if: ${{ !cancelled() }}
        run: tar -C logs/latest/ -cf night.tar .
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: night
          path: night.tar
