# Replace the two criteria with your own, then run `jurat rubric lint` on this file.
format_version: 1
id: STARTER
version: 0.1.0
description: What is judged, and for whom it is written. Judges read this.
scale: {min: 0, max: 2}  # add `na: true` to allow N/A
statuses:  # worst first; the first that applies wins
  - {name: FAIL, outcome: fail, when: {overall_below: 1, gate_failed: critical}}
  - {name: REVISE, outcome: conditional, when: {overall_below: 1.5}}
  - {name: PASS, outcome: pass}
dimensions:
  - id: content
    criteria:
      - id: purpose
        question: Does it say what the reader should do or decide?
        gate: {severity: critical, threshold: 1}  # a score under 1 fails the review
        anchors:  # things that a judge can point at, not "good" and "poor"
          0: No request or conclusion is stated.
          1: A request or conclusion is stated, but not who should act on it.
          2: A request or conclusion is stated, with who should act on it.
      - id: support
        question: Are its main claims backed?
        weight: 2
        anchors:
          0: No main claim has a figure, source or example.
          1: At least one main claim has a figure, source or example, and at least one has none.
          2: Every main claim has a figure, source or example.
