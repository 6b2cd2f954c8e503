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
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: /cache
          key: harness-cache-${{ github.run_id }}
          restore-keys: harness-cache-
      - uses: actions/cache/restore@v4
        with:
          path: logs/2*
          key: harness-nights-${{ github.run_id }}
          restore-keys: harness-nights-
      - run: harness nightly --full --keep 14
      # A red night is history too, so these steps run after a failure.
      - if: ${{ !cancelled() }}
        run: harness gc --max-size 6G
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: /cache
          key: harness-cache-${{ github.run_id }}
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: logs/2*
          key: harness-nights-${{ github.run_id }}
      # The whole run: junit.xml, summary.md, report/, and all that `harness reproduce` needs.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: night
          path: logs/latest/
