# Model-written.
format_version: 1
id: data
version: 1.0.0
title: Data
description: For designs that store, move or reshape data. Judge in proportion to the data's value and sensitivity.
kind: overlay
scale: {min: 0, max: 4, na: true}
dimensions:
  - id: information
    name: Data
    criteria:
      - id: data-ownership
        question: Is it clear what data there is, where it lives and goes, and who answers for it?
        anchors:
          "0": No data is mentioned.
          "1": Stores or "data" are mentioned, but not what they hold.
          "2": The main kinds of data are named, but for at least one the authoritative source or the flow is unclear.
          "3": Each main kind has a clear authoritative source and flow, but at least one has no owner.
          "4": Each main kind has a clear authoritative source and flow, and an owning person or team.
        required_evidence: [The main kinds of data, The authoritative source and flow of each, Their owners]
        guidance: >-
          Where there is only one store, it is the authoritative source, and one owner may cover everything. N/A if
          the design neither keeps nor exchanges data.
        anti_patterns: [Two systems that both write the same record with no rule for conflicts]
        remedies: ["For each kind of data, name its source, its consumers and its owner."]
      - id: data-lifecycle
        question: Does it say how data is kept correct and protected, from creation to deletion?
        anchors:
          "0": None of the four items of required evidence is described.
          "1": One of the four is described.
          "2": Two of the four are described.
          "3": Three of the four are described.
          "4": All four are described.
        required_evidence:
          - Which data is sensitive, and how it is handled
          - How wrong, duplicate or stale data is prevented or caught
          - How data survives a failure or a change of format
          - How long data is kept, and how it is removed
        guidance: >-
          An item counts when it gives a rule or mechanism for this data, or is shown not to be needed; "per policy"
          with no policy named doesn't. N/A if the design neither keeps nor exchanges data.
        anti_patterns: [Keeping everything by default, Deletion that forgets copies and backups]
        remedies: ["Follow one record from arrival to removal, stating the rule at each step."]
