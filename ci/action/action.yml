name: provider-check
description: Checks a Terraform or OpenTofu provider, and fails on findings that are new.

inputs:
  provider:
    description: The provider's binary, a release zip, or a folder that holds one
    required: true
  baseline:
    description: The file of accepted findings
  against:
    description: The previous release, to check the upgrade from it
  shard:
    description: The part of the work that this job does, such as 2/4
  args:
    description: Further flags, separated by white space

outputs:
  reports:
    description: The folder with the reports and the reproducers
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/fingerprint.sh" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/provider-check
        key: ${{ steps.source.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/install.sh"
    # Saved now, since a job that finds something ends as a failure and would not save it.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/provider-check
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      env:
        PROVIDER: ${{ inputs.provider }}
        BASELINE: ${{ inputs.baseline }}
        AGAINST: ${{ inputs.against }}
        SHARD: ${{ inputs.shard }}
        ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/check.sh"
