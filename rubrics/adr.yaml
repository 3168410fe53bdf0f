# Model-written.
format_version: 1
id: adr
version: 1.0.0
title: Architecture decision record
description: >-
  A record of one decision, for someone who was not there. One page can earn full marks. Judge substance wherever
  it stands, not the presence of headings, and in proportion to the decision. Give the highest level that is fully met.
artifact_types: [adr, architecture_decision_record, decision_record, madr]
inherits: [architecture-core]
dimensions:
  - id: choice
    name: The decision
    criteria:
      - id: single-decision
        question: Does the record state one clear decision?
        gate: {severity: major, threshold: 2}
        anchors:
          "0": No choice or preference is stated.
          "1": It leans towards something, or gives rival answers, without committing.
          "2": It commits, but bundles independent decisions or is too vague to check work against.
          "3": It commits to one checkable decision, but leaves unclear where or when that applies.
          "4": It commits to one checkable decision, and where or when that applies is clear.
        required_evidence: [The statement of what was chosen, Where or when it applies]
        guidance: >-
          A firm proposal awaiting approval commits. Choices are independent if one could be reversed without
          touching the other; details of one choice are not. Never N/A.
        anti_patterns: [Meeting notes with no conclusion, Several decisions under one title]
        remedies: [State the choice in one sentence., Move independent choices to their own records.]
  - id: weighing
    name: Options and consequences
    criteria:
      - id: options-consequences
        question: Does it show what else was possible and what follows from the choice?
        anchors:
          "0": It gives neither an alternative nor a consequence.
          "1": It mentions alternatives or consequences, but has none of the three items of required evidence.
          "2": It has one of the three.
          "3": It has two of the three.
          "4": It has all three.
        required_evidence:
          - A realistic alternative, with why it lost
          - A specific gain from the choice
          - A specific cost or limit that the choice brings
        guidance: >-
          Keeping things as they are is an alternative, and showing why no other option was open counts as the
          first item. "Simpler" or "better" alone is not specific. Never N/A.
        anti_patterns: [A rival included only to lose, Consequences that are all good news]
        remedies: ["Say why the runner-up lost, and what you give up by not taking it."]
  - id: shelf-life
    name: Context and when to revisit
    criteria:
      - id: context-revisit
        question: Could a newcomer tell why the decision made sense then, and when to reopen it?
        anchors:
          "0": No circumstances are given.
          "1": There is general background, but not what made a decision necessary.
          "2": What made a decision necessary is stated, but no fact or constraint on which the choice rests.
          "3": That and the facts or constraints on which it rests are stated, but nothing says when to reopen it.
          "4": Both are stated, with an event, limit or date at which to reopen it.
        required_evidence: [What prompted the decision, Facts or constraints at the time, A trigger for reopening it]
        guidance: >-
          A stated condition ("while we run in one region") is a trigger; "review as needed" is not. Never N/A.
        anti_patterns: ['"As discussed" in place of the context']
        remedies: ["Record the facts that settled it, and which change in them would unsettle it."]
