format_version: 1
rubric: rubric.yaml
dataset: rows.jsonl
author: human
judges: [compat/a]
quick: true
expect: {min_pass_rate: 0.5, floors: {backed: 0.5}}
