name: Jurat
description: Review a pull request, or each file that it changes, against a rubric.
branding:
  icon: check-square
  color: gray-dark

inputs:
  diff:
    description: Review the whole change as one artifact, with its deletions, and not each file by itself.
    default: "false"
  paths:
    description: The files, folders or globs to watch, one a line. Required unless `diff` is true.
  rubric:
    description: A built-in rubric's name or a file, or several, one a line. By default, that of jurat.toml.
  author:
    description: The model that wrote the files, or `human`. By default, that of their front matter or of jurat.toml.
  judges:
    description: The panel, as one PROVIDER/MODEL a line. By default, that of jurat.toml.
  since:
    description: The git ref to compare with, or `none` to review every file. By default, the event's base.
  settings-from:
    description: The commit that jurat.toml and rubrics are taken from, or `none`. By default, the pull request's base.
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
    description: More arguments for Jurat, one a line.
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
        DIFF: ${{ inputs.diff }}
        PATHS: ${{ inputs.paths }}
        RUBRIC: ${{ inputs.rubric }}
        AUTHOR: ${{ inputs.author }}
        JUDGES: ${{ inputs.judges }}
        SINCE: ${{ inputs.since }}
        SETTINGS_FROM: ${{ inputs.settings-from }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        TIP: ${{ github.event.pull_request.head.sha }}
        TITLE: ${{ github.event.pull_request.title }}
        BODY: ${{ github.event.pull_request.body }}
        TRUNK: ${{ github.event.repository.default_branch }}
        JUNIT: ${{ inputs.junit }}
        SARIF: ${{ inputs.sarif }}
        FAILURES_ONLY: ${{ inputs.failures-only }}
        REPORT_ONLY: ${{ inputs.report-only }}
        ARGS: ${{ inputs.args }}
      run: |
        refuse() { echo "::error::$1"; echo "exit-code=2" >> "$GITHUB_OUTPUT"; exit 2; }
        is_true() {
          case "$2" in
            true | True | TRUE) return 0 ;;
            false | False | FALSE | "") return 1 ;;
            *) refuse "The input $1 must be true or false." ;;
          esac
        }
        each() {
          while read -r line; do
            if [[ -n "${line%$'\r'}" ]]; then arguments+=("$1${line%$'\r'}"); fi
          done <<< "$2"
        }

        # What to compare with. The first push of a branch has only zeros before it.
        since="${SINCE:-${BASE:-${BEFORE:-none}}}"
        if [[ "$since" =~ ^0{40,}$ ]]; then
          if [[ "$GITHUB_REF_NAME" == "$TRUNK" ]]; then since=none; else since="origin/$TRUNK"; fi
        fi
        # On a branch, GitHub closes every alert that a later upload lacks. There, SARIF has to cover every file.
        if [[ -n "$SARIF" && -z "$BASE" ]]; then
          if is_true diff "$DIFF" || [[ "${SINCE:-none}" != none ]]; then
            echo "::warning::No SARIF is written: uploading it would close the alerts of the files that did not change."
            SARIF=
          else
            since=none
          fi
        fi

        if is_true diff "$DIFF"; then
          if [[ "$since" == none ]]; then refuse "There is no change to review in this event. Give the input since."; fi
          arguments=(review --github "--diff=$since...${TIP:-HEAD}")
          if [[ -n "$TITLE" ]]; then
            printf '%s\n\n%s\n' "$TITLE" "$BODY" > "$RUNNER_TEMP/description.txt"
            arguments+=("--input=$RUNNER_TEMP/description.txt")
          fi
        else
          arguments=(batch --github)
          if [[ "$since" != none ]]; then arguments+=("--changed-since=$since"); fi
        fi
        each --rubric= "$RUBRIC"
        each --author= "$AUTHOR"
        each --judge= "$JUDGES"
        each --junit= "$JUNIT"
        each --sarif= "$SARIF"
        if is_true failures-only "$FAILURES_ONLY"; then arguments+=(--failures-only); fi
        if is_true report-only "$REPORT_ONLY"; then arguments+=(--report-only); fi
        each "" "$ARGS"

        # A pull request must not choose the rules that it is judged by.
        trusted="${SETTINGS_FROM:-${BASE:-none}}"
        if [[ "$trusted" != none ]]; then
          tree="$(mktemp -d "$RUNNER_TEMP/base.XXXXXX")"
          GIT_LFS_SKIP_SMUDGE=1 git worktree add --quiet --detach -- "$tree" "$trusted" ||
            refuse "The base commit is not in the checkout. Give actions/checkout fetch-depth: 0."
          trap 'git worktree remove --force "$tree"' EXIT
          JURAT_SETTINGS_FROM="$tree/$(git rev-parse --show-prefix)"
          export JURAT_SETTINGS_FROM
          mkdir -p "$JURAT_SETTINGS_FROM"
          git diff --quiet "$trusted...HEAD" -- .jurat ||
            refuse "This change edits .jurat, which holds stored answers and decisions. Take that out of it."
          settings='^--(rubric|overlay|calibration|precedents|sources|baseline)(=|$)'
          for index in "${!arguments[@]}"; do
            [[ "${arguments[index]}" =~ $settings ]] || continue
            if [[ -n "${BASH_REMATCH[2]}" ]]; then option="${BASH_REMATCH[0]}"; else option=; index=$((index + 1)); fi
            file="${arguments[index]#"$option"}"
            file="${file#"$PWD/"}"
            # A folder can have a built-in rubric's name, as adr/ does.
            if [[ "${BASH_REMATCH[1]}" != precedents && ! -f "$file" && ! -f "$JURAT_SETTINGS_FROM$file" ]]; then continue; fi
            if [[ -e "$JURAT_SETTINGS_FROM$file" ]]; then
              arguments[index]="$option$JURAT_SETTINGS_FROM$file"
            elif git ls-files --error-unmatch -- ":(literal)$file" > /dev/null 2>&1; then
              refuse "$file is not in the base commit. Merge it first, or set the input settings-from to none."
            fi
          done
        fi

        arguments+=(--)
        each "" "$PATHS"
        code=0
        # One stream, so that the runner reads the lines in the order that they were written.
        "$RUNNER_TEMP/jurat/bin/jurat" "${arguments[@]}" 2>&1 || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
