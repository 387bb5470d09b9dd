name: omptel
description: Fails a job whose OpenMP offloading moves more data than its baseline, or has a mapping mistake.
inputs:
  command:
    description: The shell command that the gate traces. Build its program for the host plugin, with -g.
  baseline:
    description: The file that omptel baseline wrote from a run of that command.
    default: offload.json
  config:
    description: The gate's tolerances and budgets. By default omptel.yaml, if that exists.
  mistakes:
    description: The shell command that is checked for mapping mistakes. That is slow, so give it a small input.
  ignore:
    description: Patterns of report --ignore, one on each line, for the mistakes that you have judged.
  working-directory:
    description: The folder in which the commands run, and from which the files are named.
    default: .
outputs:
  traces:
    description: The folder with the traces, in gate and mistakes, to upload as an artifact.
    value: ${{ steps.check.outputs.traces }}
runs:
  using: composite
  steps:
    - id: installed
      shell: bash
      run: echo "omptel=$(command -v omptel || true)" >> "$GITHUB_OUTPUT"
    - if: steps.installed.outputs.omptel == ''
      uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_MISTAKES: ${{ inputs.mistakes }}
        INPUT_IGNORE: ${{ inputs.ignore }}
