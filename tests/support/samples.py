"""The checkout, and the small document and rubric that most tests review."""

from pathlib import Path

REPO = Path(__file__).resolve().parents[2]

DOCUMENT = """\
# Move orders to PostgreSQL

We will keep every order in PostgreSQL 16 from now on.

We rejected MongoDB, which lacks the transactions that we need.

To undo the change, point the service back at the MySQL replica.
"""

RUBRIC = """\
id: small
version: 1.0.0
scale: {min: 0, max: 4, na: true}
statuses:
  - {name: reject, outcome: fail, when: {gate_failed: critical}}
  - {name: rework, outcome: fail, when: {overall_below: 2}}
  - {name: amend, outcome: conditional, when: {overall_below: 3}}
  - {name: accept, outcome: pass}
dimensions:
  - id: choice
    criteria:
      - id: decision
        question: Is the decision clear?
        anchors: {0: Absent, 4: Clear}
        gate: {severity: critical, threshold: 2}
      - id: options
        question: Are other options weighed?
  - id: delivery
    criteria:
      - id: rollback
        question: Can it be undone?
"""
