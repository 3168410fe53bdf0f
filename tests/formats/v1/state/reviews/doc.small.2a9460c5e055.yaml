format_version: 1
id: EVAL-SMALL-0001
artifact:
  id: doc
  title: Move orders to PostgreSQL
  type: null
  version: null
  owner: null
  risk: normal
  uri: doc.md
  authors:
  - human
outcome: pass
status: accept
reasons:
- no rule of the rubric is breached
overall: 4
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
  score: 4
  weak: false
  name: delivery
  summary: 'rollback: 4 of 4'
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
  - file: doc.md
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
  challenges: []
  calibrated: null
  question: Are other options weighed?
  rationale: It is there.
  evidence:
  - file: doc.md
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
- id: rollback
  state: scored
  score: 4
  range: null
  note: ''
  confidence: high
  challenges: []
  calibrated: null
  question: Can it be undone?
  rationale: It is there.
  evidence:
  - file: doc.md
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
rows: []
row_seats: []
raw: null
summary:
  narrative: 'The status is accept: no rule of the rubric is breached. The overall score is 4 of 4 (criteria: 3 scored).'
  strengths:
  - criterion: rollback
    text: It is there.
  - criterion: options
    text: It is there.
  - criterion: decision
    text: It is there.
  weaknesses: []
  risks: []
  next_actions: []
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
    input: 1877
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
    input: 368
    cache_read: 0
    cache_write: 0
    output: 100
  usd: 0.000868
  error: null
- role: judge
  model: lab/a
  reported:
  - a
  reused: false
  attempts: 1
  tokens:
    input: 476
    cache_read: 0
    cache_write: 0
    output: 100
  usd: 0.000976
  error: null
- role: judge
  model: lab/b
  reported:
  - b
  reused: false
  attempts: 1
  tokens:
    input: 476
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
    input: 557
    cache_read: 0
    cache_write: 0
    output: 100
  usd: null
  error: null
stamp:
  date: '2027-01-04T12:08:26+00:00'
  jurat: 0.1.0
  inputs:
  - doc.md
  files:
  - name: doc.md
    role: artifact
    blob: 24840f4f5b10f1dbabd33398ddc7e595c918fc95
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
  challenges: []
  challenger_failure: null
  rows: []
  earlier_rounds: []
  risk: normal
  decisions: []
  calibration: null
document:
- name: doc.md
  text: '# Move orders to PostgreSQL


    We will keep every order in PostgreSQL 16 from now on.


    We rejected MongoDB, which lacks the transactions that we need.


    To undo the change, point the service back at the MySQL replica.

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
seal: 82b5e84f72bf7b5312b3c0cf3c39d24319ad4649205590c88bae6e9cec56964c
