# Model-written.
format_version: 1
id: regulatory
version: 1.0.0
title: Regulatory
description: For designs under law, regulation or binding industry rules. It judges what the document shows, not whether the design is lawful.
kind: overlay
scale: {min: 0, max: 4, na: true}
dimensions:
  - id: regulation
    name: Regulation
    criteria:
      - id: legal-duties
        question: Are the regulatory duties that apply identified and met by the design?
        gate: {severity: critical, threshold: 2}
        anchors:
          "0": No regulation or duty is identified, or the design breaks a stated duty without admitting it.
          "1": Regulations or duties are named, but no specific duty is tied to a measure in the design.
          "2": At least one specific duty, but no more than half of those identified, is tied to a measure.
          "3": Over half are tied to measures, but one that applies is unanswered or missing, or why the rules apply is unstated.
          "4": It says why the rules apply, and ties each duty to a measure or an approved exception.
        required_evidence: [The rules that apply and why, The specific duties they impose, The measure that meets each]
        guidance: >-
          A duty is something that must be done, such as erasing records on request; a law's name is not one. N/A
          only if the document's facts show no regulated activity or data, never just because it is silent on regulation.
        anti_patterns: [A supplier's certificate offered as the system's own compliance]
        remedies: ["List each duty with its source and the part of the design that meets it."]
      - id: audit-evidence
        question: Could an auditor be shown that the duties go on being met?
        anchors:
          "0": None of the four items of required evidence is described.
          "1": One of the four is described.
          "2": Two of the four are described.
          "3": Three of the four are described.
          "4": All four are described.
        required_evidence:
          - The records that show compliance, and how they are kept
          - Who answers for compliance
          - When or on what change it is checked again
          - How a breach or exception is reported and handled
        guidance: >-
          An item counts when it names a record, role, trigger or procedure; "everything is logged" doesn't. N/A
          only if the document's facts show no regulated activity or data.
        anti_patterns: [A single sign-off treated as lasting proof]
        remedies: ["Say what you would hand an auditor, who keeps it and when it is checked."]
