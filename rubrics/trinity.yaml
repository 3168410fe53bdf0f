# Model-written.
format_version: 1
id: trinity
version: 1.0.0
title: Trinity grid
description: >-
  Nine cells: the work's mission, its sources and its criteria of success, each judged for coverage, for standing alone
  and for importance. Judge each cell by itself, in proportion to the work's size, and give one sentence of rationale.
  A cell is 1 only if its description is met. A blemish that would mislead no reader does not make it 0.
scale: {min: 0, max: 1}
aggregation: all_pass
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
columns: [Coverage, Self-contained, Importance]
notes:
  - A result on this grid is advice. Only a person issues a release verdict, or decides to revise and try again.
dimensions:
  - id: pathos
    name: Pathos
    description: Mission and role. The mission is the one that the work states, or that the context sets for it.
    criteria:
      - id: p-coverage
        question: Does the work accomplish all of its mission?
        mode: whole
        anchors:
          "0": No mission is stated, or a main part of it is not done.
          "1": Every part of the mission is done.
        remedies:
          - State the mission, then do each part that is missing or take it out of scope.
      - id: p-self-contained
        question: Could a newcomer to the project understand the work with nothing else to hand?
        mode: whole
        anchors:
          "0": Its point rests on terms, events or documents that it does not explain.
          "1": A reader who knows the field needs nothing else.
        remedies:
          - Define each local term, and summarise what you rely on from elsewhere.
      - id: p-importance
        question: Does what the work spends its effort on matter to the mission?
        mode: whole
        anchors:
          "0": Most of it is beside the mission, or no mission is stated.
          "1": All of it serves the mission, bar a passing remark.
        remedies:
          - Cut what does not serve the mission, or say how it does.
  - id: ethos
    name: Ethos
    description: Sources. You can't follow a link, so judge each citation by what the work says of it.
    criteria:
      - id: e-coverage
        question: Does every claim that the work rests on have a source?
        mode: whole
        anchors:
          "0": A claim on which the conclusion rests has no source.
          "1": Every claim of fact that matters has a source, or is shown in the work itself.
        remedies:
          - Cite a source for each claim that the conclusion rests on, or mark it as an assumption.
      - id: e-self-contained
        question: Could a reader go straight to each source and check it?
        mode: whole
        anchors:
          "0": There are no citations, or one that matters is hearsay or too vague to find.
          "1": Each citation names its source and the place in it, or reproduces it.
        remedies:
          - Give each citation a link, path or section that leads straight to the fact.
      - id: e-importance
        question: Are the sources the right ones for the claims, and not just near to them?
        mode: whole
        anchors:
          "0": There are no sources, or a central claim rests on one about something else.
          "1": Each source bears directly on the claim that it is cited for.
        remedies:
          - Replace each nearby or second-hand source with one that establishes the claim itself.
  - id: logos
    name: Logos
    description: "The rubric by which the work is to be judged: its own criteria of success, or those in the context."
    criteria:
      - id: l-coverage
        question: Do the criteria of success cover every side of quality that matters for such work?
        mode: whole
        anchors:
          "0": There are no criteria, or they leave out a main aim or risk.
          "1": They cover each aim of the mission and each main risk.
        remedies:
          - Add a criterion for each aim and each main risk that has none.
      - id: l-self-contained
        question: Would two readers who applied those criteria reach the same result?
        mode: whole
        anchors:
          "0": There are no criteria, or one that matters is left to taste.
          "1": Each says what to observe and what counts as met.
        remedies:
          - Give each criterion something to observe and a threshold.
      - id: l-importance
        question: Do those criteria give most weight to what matters most?
        mode: whole
        anchors:
          "0": There are no criteria, or they could all be met while the mission fails.
          "1": The result turns on what the mission depends on, and they could not all be met while it fails.
        remedies:
          - Say which criteria decide the result, and tie them to the mission's outcome.
