name: Jurat
description: Review the files that a change touches against a rubric, each as its own artifact.
branding:
  icon: check-square
  color: gray-dark

inputs:
  paths:
    description: The files, folders or globs to watch, one a line.
    required: true
  rubric:
    description: A built-in rubric's name, or a file. By default, that of jurat.toml.
  author:
    description: The model that wrote the files, or `human`. By default, that of their front matter or of jurat.toml.
  judges:
    description: The panel, as one PROVIDER/MODEL a line. By default, that of jurat.toml.
  since:
    description: The git ref to compare with, or `none` to review every file. By default, the event's base.
  junit:
    description: Where to write JUnit XML.
  sarif:
    description: Where to write SARIF.
  failures-only:
    description: Leave out what passed.
    default: "false"
  report-only:
    description: Succeed whatever the verdicts. Bad input still fails.
    default: "false"
  args:
    description: More arguments for `jurat batch`, one a line.
  extras:
    description: Extras to install, such as `local` for the embedded models.
  working-directory:
    description: The folder to run in.
    default: .

outputs:
  exit-code:
    description: 0 pass, 1 fail, 2 bad input, 3 unverified, 4 needs a person.
    value: ${{ steps.review.outputs.exit-code }}

# Inputs reach the scripts only as environment variables, so that no text in one is ever run.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      name: Install Jurat
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      # -I keeps a pip.py or venv.py in the reviewed repository from being imported.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/jurat"
        "$RUNNER_TEMP/jurat/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
    - id: review
      name: Review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PATHS: ${{ inputs.paths }}
        RUBRIC: ${{ inputs.rubric }}
        AUTHOR: ${{ inputs.author }}
        JUDGES: ${{ inputs.judges }}
        SINCE: ${{ inputs.since || github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        TRUNK: ${{ github.event.repository.default_branch }}
        JUNIT: ${{ inputs.junit }}
        SARIF: ${{ inputs.sarif }}
        FAILURES_ONLY: ${{ inputs.failures-only }}
        REPORT_ONLY: ${{ inputs.report-only }}
        ARGS: ${{ inputs.args }}
      run: |
        command=("$RUNNER_TEMP/jurat/bin/jurat" batch --github)
        each() {
          while read -r line; do
            if [[ -n "${line%$'\r'}" ]]; then command+=("$1${line%$'\r'}"); fi
          done <<< "$2"
        }
        flag() {
          case "$2" in
            true | True | TRUE) command+=("--$1") ;;
            false | False | FALSE | "") ;;
            *) echo "::error::The input $1 must be true or false."; exit 2 ;;
          esac
        }
        # The first push of a branch has only zeros before it.
        if [[ "$SINCE" =~ ^0{40,}$ ]]; then
          if [[ "$GITHUB_REF_NAME" == "$TRUNK" ]]; then SINCE=none; else SINCE="origin/$TRUNK"; fi
        fi
        if [[ "$SINCE" != none ]]; then each --changed-since= "$SINCE"; fi
        each --rubric= "$RUBRIC"
        each --author= "$AUTHOR"
        each --judge= "$JUDGES"
        each --junit= "$JUNIT"
        each --sarif= "$SARIF"
        flag failures-only "$FAILURES_ONLY"
        flag report-only "$REPORT_ONLY"
        each "" "$ARGS"
        command+=(--)
        each "" "$PATHS"
        code=0
        # One stream, so that the runner reads the lines in the order that they were written.
        "${command[@]}" 2>&1 || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
