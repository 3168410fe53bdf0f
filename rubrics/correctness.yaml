# Model-written.
format_version: 1
id: correctness
version: 1.0.0
title: Correctness against a reference
scale: {min: 0, max: 1, labels: [Fail, Pass]}
aggregation: all_pass
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
dimensions:
  - id: accuracy
    name: Accuracy
    criteria:
      - id: correct
        question: Does the output give the answer that the reference gives?
        mode: whole
        uses_reference: true
        scale: {min: 0, max: 1, na: true, labels: [Fail, Pass]}
        anchors:
          "0": It contradicts the reference, lacks a part of it that the input asks for, or commits to no answer.
          "1": It gives all that the input asks for, and agrees with the reference.
        guidance: >-
          Compare meaning, not wording. Another order, unit or form of the same value is correct, and so is more detail
          that conflicts with nothing. An output that offers the right answer among wrong ones is not correct. With a
          reference at hand, this always applies.
        remedies:
          - Give the answer that the reference gives.
