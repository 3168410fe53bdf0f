format_version: 1
description: A clear decision.
rubric: rubric.yaml
artifact: doc.md
author: human
judges: [compat/a, compat/b]
expect:
  outcome: pass
  overall: {min: 3}
  scores: {decision: [3, 4]}
  must_not_raise: [rollback]
  human_review: false
