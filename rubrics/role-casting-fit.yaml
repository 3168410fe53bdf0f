# Model-written.
format_version: 1
id: role-casting-fit
version: 1.0.0
title: Fit of a character to a role
description: >-
  How well a written character fits the role that the target profile, given as context, describes. Judge against what
  that profile asks for, not against general merit. What the character did outweighs what they or others claim. If no
  source speaks to a criterion, cite nothing, and it is left out: silence is not a score of 0.
scale: {min: 0, max: 5}
needs_context: a target profile
min_judges: 2
high_stakes: true
min_coverage: 0.5
confidence_from_coverage: {high: 0.8, medium: 0.5}
normalization: min_max
statuses:
  - {name: "NO", outcome: fail, when: {overall_below: 3}}
  - {name: CONDITIONAL, outcome: conditional, when: {overall_below: 4}}
  - {name: CAST, outcome: pass}
notes:
  - This rubric scores written character profiles. It is not a clinical or hiring instrument.
dimensions:
  # One dimension, so that the weights keep their proportions whichever criteria are excluded.
  - id: fit
    name: Fit to the role
    criteria:
      - id: trait-match
        question: Does the character have the temperament that the role calls for?
        weight: 0.25
        min_tier: T2
        anchors:
          "0": They show the opposite of every trait that the role calls for.
          "1": They show the opposite of most of them.
          "2": Some traits match, but an essential one is contradicted.
          "3": Most traits match, and no essential one is contradicted.
          "4": Every trait matches, though some only by description.
          "5": Every trait matches, and each is shown in conduct.
      - id: competency-match
        question: Can the character do what the role requires?
        weight: 0.20
        min_tier: T2
        anchors:
          "0": They are shown to lack every skill that the role requires.
          "1": They lack most of the skills.
          "2": They have at least half of the skills, but lack an essential one.
          "3": They have the essential skills, with gaps in others.
          "4": They have every skill, though some are untried in conditions like the role's.
          "5": They have used every skill well in conditions like the role's.
      - id: motivational-fit
        question: Does the character want what the role offers, and accept what it costs?
        weight: 0.20
        min_tier: T3
        anchors:
          "0": Their aims work against the role's purpose.
          "1": They want only a side benefit and dislike the work, but do not work against it.
          "2": They are indifferent, or would leave for something else.
          "3": They want the work, but balk at a cost of it or have not faced one.
          "4": They want the work, and say that they accept its costs.
          "5": They want the work, and have already chosen to bear such costs.
      - id: safety-clearance
        question: Can the character be trusted with the people and things that the role puts in their care?
        weight: 0.20
        min_tier: T2
        read_whole: true
        veto: {at: 0, status: "NO"}
        anchors:
          "0": They knowingly harmed or endangered others and have not changed, or did what the profile rules out.
          "1": They have endangered others repeatedly through carelessness.
          "2": One serious lapse is unresolved.
          "3": A serious lapse was owned and mended, or small ones recur.
          "4": A source that would know reports nothing of concern.
          "5": As 4, and they have kept others safe when that cost them something.
        guidance: A 0 vetoes the casting, so it needs a cited act. A good record elsewhere does not offset that act.
      - id: growth-trajectory
        question: Is the character developing towards what the role will need?
        weight: 0.15
        min_tier: T3
        anchors:
          "0": They are getting worse, and reject correction.
          "1": They repeat the same faults after correction.
          "2": They are not changing, or only say that they will.
          "3": They have improved once, when pushed.
          "4": They have improved more than once, and the gains lasted.
          "5": They seek correction unprompted, with lasting gains in what the role needs.
