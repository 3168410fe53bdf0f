format_version: 1
id: EVAL-SMALL-0033
artifact:
  id: decided
  title: Move orders to PostgreSQL
  type: null
  version: null
  owner: null
  risk: normal
  uri: decided.md
  authors:
  - human
outcome: pass
status: accept
reasons:
- no rule of the rubric is breached
overall: 3.5
coverage: 1
confidence: high
human_review:
  required: false
  reasons: []
status_before_challenges: accept
gates:
- criterion: decision
  severity: critical
  result: pass
dimensions:
- id: choice
  score: 4
  weak: false
  name: choice
  summary: 'decision: 4 of 4; options: 4 of 4'
  failed: []
- id: delivery
  score: 3
  weak: false
  name: delivery
  summary: 'rollback: 3 of 4'
  failed: []
criteria:
- id: decision
  state: scored
  score: 4
  range: null
  note: ''
  confidence: high
  challenges: []
  calibrated: null
  question: Is the decision clear?
  rationale: It is there.
  evidence:
  - file: decided.md
    text: '# Move orders to PostgreSQL'
    passages:
    - 1
    - 1
    heading: Move orders to PostgreSQL
    lines:
    - 1
    - 1
    page: null
    stance: for
    cited_by:
    - judge
    - extractor
  evidence_class: observed
  sufficiency: sufficient
  missing: []
  actions: []
- id: options
  state: scored
  score: 4
  range: null
  note: ''
  confidence: high
  challenges:
  - challenge:
      criterion: options
      type: over_scored
      cited:
      - - 2
        - 2
      tier: null
      missing: []
      argument: Not so.
      score: 3
      confidence: high
    effect: adopted
    rule: it is grounded, within the tolerance, and crosses no gate or veto
  calibrated: null
  question: Are other options weighed?
  rationale: 'Decided by Bo: One is enough.'
  evidence:
  - file: decided.md
    text: '# Move orders to PostgreSQL'
    passages:
    - 1
    - 1
    heading: Move orders to PostgreSQL
    lines:
    - 1
    - 1
    page: null
    stance: for
    cited_by:
    - judge
    - extractor
  - file: decided.md
    text: We will keep every order in PostgreSQL 16 from now on.
    passages:
    - 2
    - 2
    heading: Move orders to PostgreSQL
    lines:
    - 3
    - 3
    page: null
    stance: null
    cited_by:
    - challenger
  evidence_class: observed
  sufficiency: sufficient
  missing: []
  actions: []
- id: rollback
  state: scored
  score: 3
  range: null
  note: ''
  confidence: high
  challenges:
  - challenge:
      criterion: rollback
      type: over_scored
      cited:
      - - 4
        - 4
      tier: null
      missing: []
      argument: Not so.
      score: 1
      confidence: high
    effect: opened
    rule: it is grounded, and the panel and the challenger are further apart than the scale's tolerance
  calibrated: null
  question: Can it be undone?
  rationale: 'Decided by Ada: The replica is there.'
  evidence:
  - file: decided.md
    text: '# Move orders to PostgreSQL'
    passages:
    - 1
    - 1
    heading: Move orders to PostgreSQL
    lines:
    - 1
    - 1
    page: null
    stance: for
    cited_by:
    - judge
    - extractor
  - file: decided.md
    text: To undo the change, point the service back at the MySQL replica.
    passages:
    - 4
    - 4
    heading: Move orders to PostgreSQL
    lines:
    - 7
    - 7
    page: null
    stance: null
    cited_by:
    - challenger
  evidence_class: observed
  sufficiency: sufficient
  missing: []
  actions:
  - Say more.
rows: []
row_seats: []
raw: null
summary:
  narrative: 'The status is accept: no rule of the rubric is breached. The overall score is 3.5 of 4 (criteria: 3 scored).'
  strengths:
  - criterion: options
    text: 'Decided by Bo: One is enough.'
  - criterion: decision
    text: It is there.
  - criterion: rollback
    text: 'Decided by Ada: The replica is there.'
  weaknesses: []
  risks: []
  next_actions:
  - criterion: rollback
    text: Say more.
    priority: normal
  caveats: []
  counts:
    scored: 3
    na: 0
    open: 0
    uncited: 0
    below_min_tier: 0
    error: 0
cost:
  usd: null
  requests: 4
  reused: 0
  tokens:
    input: 1913
    cache_read: 0
    cache_write: 0
    output: 400
calls:
- role: extractor
  model: lab/a
  reported:
  - a
  reused: false
  attempts: 1
  tokens:
    input: 377
    cache_read: 0
    cache_write: 0
    output: 100
  usd: 0.000877
  error: null
- role: judge
  model: lab/a
  reported:
  - a
  reused: false
  attempts: 1
  tokens:
    input: 485
    cache_read: 0
    cache_write: 0
    output: 100
  usd: 0.000985
  error: null
- role: judge
  model: lab/b
  reported:
  - b
  reused: false
  attempts: 1
  tokens:
    input: 485
    cache_read: 0
    cache_write: 0
    output: 100
  usd: null
  error: null
- role: challenger
  model: lab/b
  reported:
  - b
  reused: false
  attempts: 1
  tokens:
    input: 566
    cache_read: 0
    cache_write: 0
    output: 100
  usd: null
  error: null
stamp:
  date: '2027-01-04T12:08:30+00:00'
  jurat: 0.1.0
  inputs:
  - decided.md
  files:
  - name: decided.md
    role: artifact
    blob: 544cc77fa3cd0d170f8da496c12381b033a9f494
    inline: false
    version: null
    tier: null
    subject: null
  rubric:
    id: small
    version: 1.0.0
    hash: 8765bd1f757a8e820cf468ec9760942d5b7af6ba124401eff8361d207da13aff
    sources:
    - rubric.yaml
    only: []
    skip: []
  prompts: 518ce11486ce8912f3b08f2a07e163d13e6cb85c62390eedc43ecb14a43706ce
  models:
  - role: extractor
    requested: lab/a
    reported:
    - a
  - role: judge
    requested: lab/a
    reported:
    - a
  - role: judge
    requested: lab/b
    reported:
    - b
  - role: challenger
    requested: lab/b
    reported:
    - b
  reassess: false
  given:
    author: []
    id: null
    title: null
    owner: null
    type: null
    calibration: null
  calibration: null
findings:
  checks: []
  unread: []
  evidence:
    decision:
      supports:
      - - 1
        - 1
      against: []
      evidence_class: observed
      gaps: []
      sufficiency: sufficient
      reused: false
    options:
      supports:
      - - 1
        - 1
      against: []
      evidence_class: observed
      gaps: []
      sufficiency: sufficient
      reused: false
    rollback:
      supports:
      - - 1
        - 1
      against: []
      evidence_class: observed
      gaps: []
      sufficiency: sufficient
      reused: false
  extractor_failure: null
  seats:
  - name: lab/a
    kind: model
    identity: a
    answers:
      decision:
        score: 4
        cited:
        - - 1
          - 1
        tier: null
        rationale: It is there.
        confidence: high
        missing: []
        actions:
        - Say more.
        from_excerpts: false
        probability: null
        reused: false
      options:
        score: 4
        cited:
        - - 1
          - 1
        tier: null
        rationale: It is there.
        confidence: high
        missing: []
        actions:
        - Say more.
        from_excerpts: false
        probability: null
        reused: false
      rollback:
        score: 4
        cited:
        - - 1
          - 1
        tier: null
        rationale: It is there.
        confidence: high
        missing: []
        actions:
        - Say more.
        from_excerpts: false
        probability: null
        reused: false
    row_answers: {}
    row_failure: null
  - name: lab/b
    kind: model
    identity: b
    answers:
      decision:
        score: 4
        cited:
        - - 1
          - 1
        tier: null
        rationale: It is there.
        confidence: high
        missing: []
        actions:
        - Say more.
        from_excerpts: false
        probability: null
        reused: false
      options:
        score: 4
        cited:
        - - 1
          - 1
        tier: null
        rationale: It is there.
        confidence: high
        missing: []
        actions:
        - Say more.
        from_excerpts: false
        probability: null
        reused: false
      rollback:
        score: 4
        cited:
        - - 1
          - 1
        tier: null
        rationale: It is there.
        confidence: high
        missing: []
        actions:
        - Say more.
        from_excerpts: false
        probability: null
        reused: false
    row_answers: {}
    row_failure: null
  challenges:
  - criterion: options
    type: over_scored
    cited:
    - - 2
      - 2
    tier: null
    missing: []
    argument: Not so.
    score: 3
    confidence: high
  - criterion: rollback
    type: over_scored
    cited:
    - - 4
      - 4
    tier: null
    missing: []
    argument: Not so.
    score: 1
    confidence: high
  challenger_failure: null
  rows: []
  earlier_rounds: []
  risk: normal
  decisions:
  - kind: settle
    criterion: rollback
    score: 3
    by: Ada
    date: '2027-01-04T12:08:30+00:00'
    reason: The replica is there.
  - kind: override
    criterion: options
    score: 4
    by: Bo
    date: '2027-01-04T12:08:30+00:00'
    reason: One is enough.
  - kind: sign_off
    criterion: null
    score: null
    by: Ada
    date: '2027-01-04T12:08:30+00:00'
    reason: ''
  calibration: null
document:
- name: decided.md
  text: '# Move orders to PostgreSQL


    We will keep every order in PostgreSQL 16 from now on.


    We rejected MongoDB, which lacks the transactions that we need.


    To undo the change, point the service back at the MySQL replica.


    We have not tried the way back.

    '
  first: 1
  passages:
  - - 0
    - 27
  - - 29
    - 83
  - - 85
    - 148
  - - 150
    - 214
  - - 216
    - 247
rubric:
  id: small
  version: 1.0.0
  scale:
    min: 0
    max: 4
    na: true
  statuses:
  - name: reject
    outcome: fail
    when:
      gate_failed: critical
  - name: rework
    outcome: fail
    when:
      overall_below: 2
  - name: amend
    outcome: conditional
    when:
      overall_below: 3
  - name: accept
    outcome: pass
  dimensions:
  - id: choice
    criteria:
    - id: decision
      question: Is the decision clear?
      anchors:
        '0': Absent
        '4': Clear
      gate:
        severity: critical
        threshold: 2
    - id: options
      question: Are other options weighed?
  - id: delivery
    criteria:
    - id: rollback
      question: Can it be undone?
seal: a41f6705ef68b19b2da0cc1ed39f3c712a11b19e497ec3b9fbe6e4aaf76c45b9
signature: hmac-sha256:e2783c6e0090e8945403b62f27293096e187aeb3460b79b386cbcc3b3001be36
