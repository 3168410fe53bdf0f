# Model-written.
format_version: 1
id: solution-architecture
version: 1.0.0
title: Solution architecture
description: >-
  A design for a system that will be built and run. Judge substance wherever it stands, not the presence of
  headings, and in proportion to the system's size and risk. Give the highest level that is fully met.
artifact_types: [solution_architecture, solution_design]
inherits: [architecture-core]
dimensions:
  - id: selection
    name: Options
    criteria:
      - id: solution-options
        question: Was the approach chosen by comparing it with realistic alternatives?
        gate: {severity: major, threshold: 2}
        anchors:
          "0": No alternative is mentioned.
          "1": Alternatives are mentioned, with no specific reason for rejecting any.
          "2": An alternative is rejected for a specific reason, but options are not compared on shared factors.
          "3": Options are compared on shared factors, but it doesn't say where the chosen one is weaker and why that is acceptable.
          "4": Options are compared on shared factors, and it says why the chosen one's weaknesses are acceptable or shows that it has none.
        required_evidence: [The alternatives, The factors on which they were compared, Why the chosen one won]
        guidance: >-
          Prose compares as well as a table, and keeping the present system is an option. N/A only where the
          document names a prior decision or mandate that left no significant choice.
        anti_patterns: [A scoring table with unexplained numbers, Alternatives that nobody would pick]
        remedies: ["Compare the best rival on the same needs, and say where it wins."]
  - id: qualities
    name: Quality attributes
    criteria:
      - id: quality-mechanisms
        question: Are the qualities that the system needs, such as speed or availability, met by specific mechanisms?
        gate: {severity: critical, threshold: 2}
        anchors:
          "0": No needed quality is stated.
          "1": Qualities or targets are stated, but none is tied to a mechanism.
          "2": At least one is tied to a mechanism, but no more than half have both a mechanism and a checkable target.
          "3": Over half have both, but a key quality lacks its target, mechanism or check.
          "4": Every key quality has a checkable target, a mechanism and a check, such as a calculation, measurement or planned test.
        required_evidence: [The needed qualities and their targets, The mechanism for each, How it is shown to be enough]
        guidance: >-
          Count the key qualities: those that the document requires or its goals plainly depend on. A product
          name is a mechanism only if the text says what it does for the quality. Never N/A.
        anti_patterns: ['"Scalable and resilient" with nothing behind it', Targets that no part of the design answers]
        remedies: ["For each key quality, give the target, what achieves it and how you will know."]
  - id: running
    name: Delivery and operation
    criteria:
      - id: delivery-operation
        question: Does it say how the system gets into service and is kept there?
        anchors:
          "0": None of the four items of required evidence is described.
          "1": One of the four is described.
          "2": Two of the four are described.
          "3": Three of the four are described.
          "4": All four are described.
        required_evidence:
          - How it is released, with any migration
          - How a failed release or an outage is recovered from
          - What is watched to detect trouble
          - Who runs and supports it
        guidance: >-
          An item counts when it is specific to this system or points to a named existing procedure; a tool's name
          or a promise to plan it doesn't. N/A only if nothing will be deployed or run.
        anti_patterns: [A plan that ends on launch day]
        remedies: ["Describe the rollout, the way back, the alerts and the team that answers them."]
