name: Proof Replay
description: Fails a pull request whose change its tests do not prove, and marks the lines that never ran.

inputs:
  command:
    description: The test command. It must include any build that the tests need.
    default: npm test
  base:
    description: The commit or branch that the change is for.
    default: ${{ github.event.pull_request.base.sha }}
  policy:
    description: "`fix`, or `change` where no test needs to fail on the old code."
    default: fix
  mutate:
    description: "`true` to try mutants of the changed statements too."
    default: "false"
  working-directory:
    description: Where to run the command.
    default: .

runs:
  using: composite
  steps:
    - name: Install Proof Replay
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/proof-replay"
        "$RUNNER_TEMP/proof-replay/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../.."
    - name: Verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TEST_COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        POLICY: ${{ inputs.policy }}
        MUTATE: ${{ inputs.mutate }}
      run: |
        options=(--github --base "$BASE" --policy "$POLICY")
        if [[ $MUTATE == true ]]; then options+=(--mutate); fi
        # A plain command is passed as words, so that a challenge can cut it down to some test files.
        plain='^[[:alnum:]][[:alnum:] ./:@_-]*$'
        if [[ $TEST_COMMAND =~ $plain ]]; then read -ra words <<<"$TEST_COMMAND"; else words=(bash -ec "$TEST_COMMAND"); fi
        "$RUNNER_TEMP/proof-replay/bin/proof-replay" verify "${options[@]}" -- "${words[@]}"
