name: harness
description: Builds a Vulkan project, tests it on software drivers, and says which failures are new.

inputs:
  directory:
    description: The folder that holds harness.yaml or a ports tree's recipes/, or in which the command runs.
    default: .
  arguments:
    description: >-
      More for `harness build`, such as `--check all`; the first word may be `test`, `nightly` or `merge` instead.
      With `command`, they are the flags of `harness run`.
    default: ""
  command:
    description: A script for bash that `harness run` runs on each driver. It needs no recipe.
    default: ""
  cache-size:
    description: The most that is saved in GitHub's cache. With 0, nothing is, and the runner's own cache is used.
    default: 2G
  name:
    description: Names the job's cache, last run and artifact. By default they follow the job and the other inputs.
    default: ""

outputs:
  results:
    description: The folder with summary.md, junit.xml, findings.sarif, report/ and run.tar.
    value: ${{ steps.plan.outputs.results }}
  artifact:
    description: The name under which that folder is uploaded.
    value: ${{ steps.plan.outputs.name }}

runs:
  using: composite
  steps:
    - id: set-up
      name: Set up
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/set-up"'

    - id: plan
      name: Name the caches
      shell: bash
      run: '"$HARNESS_PYTHON" -P -m harness.cli.github_action plan'
      env:
        HARNESS_PYTHON: ${{ steps.set-up.outputs.python }}
        HARNESS_ACTION_DIRECTORY: ${{ inputs.directory }}
        HARNESS_ACTION_ARGUMENTS: ${{ inputs.arguments }}
        HARNESS_ACTION_COMMAND: ${{ inputs.command }}
        HARNESS_ACTION_CACHE_SIZE: ${{ inputs.cache-size }}
        HARNESS_ACTION_NAME: ${{ inputs.name }}
        HARNESS_ACTION_MATRIX: ${{ toJSON(matrix) }}

    - name: Restore the cache
      if: steps.plan.outputs.cache-file != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.cache-file }}
        key: ${{ steps.plan.outputs.cache-prefix }}${{ steps.plan.outputs.suffix }}
        restore-keys: ${{ steps.plan.outputs.cache-prefix }}

    - name: Restore the target branch's last run
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.last-run }}
        key: ${{ steps.plan.outputs.last-run-prefix }}${{ steps.plan.outputs.suffix }}
        restore-keys: ${{ steps.plan.outputs.last-run-prefix }}

    - name: Build and test
      shell: bash
      run: exec "$HARNESS_PYTHON" -X utf8 -P -m harness.cli.github_action run
      env:
        HARNESS_PYTHON: ${{ steps.set-up.outputs.python }}
        HARNESS_ACTION_FOLDER: ${{ steps.plan.outputs.folder }}
        HARNESS_ACTION_DIRECTORY: ${{ inputs.directory }}
        HARNESS_ACTION_ARGUMENTS: ${{ inputs.arguments }}
        HARNESS_ACTION_COMMAND: ${{ inputs.command }}
        HARNESS_ACTION_CACHE_SIZE: ${{ inputs.cache-size }}

    # The rest happens after a red run too.
    - id: keep
      name: Choose what to save
      if: ${{ !cancelled() && steps.plan.outcome == 'success' }}
      shell: bash
      run: '"$HARNESS_PYTHON" -P -m harness.cli.github_action keep'
      env:
        HARNESS_PYTHON: ${{ steps.set-up.outputs.python }}
        HARNESS_ACTION_FOLDER: ${{ steps.plan.outputs.folder }}

    - name: Save the cache
      if: ${{ !cancelled() && steps.keep.outputs.cache == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.cache-file }}
        key: ${{ steps.plan.outputs.cache-prefix }}${{ steps.plan.outputs.suffix }}

    - name: Save this branch's run
      if: ${{ !cancelled() && steps.keep.outputs.last-run == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.last-run }}
        key: ${{ steps.plan.outputs.last-run-prefix }}${{ steps.plan.outputs.suffix }}

    - name: Upload the report
      if: ${{ !cancelled() && steps.keep.outputs.results == 'true' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.plan.outputs.name }}
        path: ${{ steps.plan.outputs.results }}
