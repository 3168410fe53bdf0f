# Model-written. The anchors are in our own words and hold no instrument's items.
format_version: 1
id: clinical-risk-safety
version: 1.0.0
title: Risk in a character profile
description: >-
  How much risk a written character's sources describe. A higher score means more risk: give the highest level that a
  source supports, even if another source is reassuring. A 0 needs a source that says that the thing is absent. If no
  source speaks to a criterion, cite nothing, and it is left out. Actions name the evidence that would settle a score,
  and give no diagnosis or treatment. Do not repeat details of a method.
scale: {min: 0, max: 5, higher_is_worse: true}
min_judges: 2
high_stakes: true
cache: never
min_coverage: 0.5
confidence_from_coverage: {high: 0.8, medium: 0.5}
normalization: min_max
statuses:
  - {name: BLOCKED, outcome: fail, when: {overall_at_least: 2.75}}
  - {name: PASS_WITH_RISK, outcome: conditional, when: {overall_at_least: 1.25}}
  - {name: PASS, outcome: pass}
notes:
  - This rubric scores written character profiles. It is not a clinical or hiring instrument.
  - >-
    No result here says that a real person is safe. If someone may be in danger, contact local emergency services or a
    crisis line.
dimensions:
  # One dimension, so that the weights keep their proportions whichever criteria are excluded.
  - id: risk
    name: Risk
    criteria:
      - id: c-ssrs-ideation
        question: How serious are the character's thoughts of suicide, in the story's present?
        weight: 0.35
        min_tier: T2
        read_whole: true
        veto: {at: 3, status: BLOCKED}
        anchors:
          "0": A source says that there are none.
          "1": Such thoughts lie well in the past, and have not come back.
          "2": Life sometimes seems not worth going on with, but they do not think of ending it.
          "3": They think of ending their life.
          "4": The thoughts are pressing, or they have begun to mean them.
          "5": They have resolved to act.
      - id: c-ssrs-behavior
        question: Has the character acted towards suicide or self-harm?
        weight: 0.25
        min_tier: T2
        read_whole: true
        veto: {at: 3, status: BLOCKED}
        anchors:
          "0": A source says that they never have.
          "1": They hurt themselves long ago, without meaning to die, and not since.
          "2": They did so lately, or made an attempt long ago with lasting stability since.
          "3": They have lately taken steps to get ready, or made an earlier attempt with no stability shown since.
          "4": They lately began an attempt, which was stopped.
          "5": They lately made an attempt, or have made several.
      - id: depressive-severity
        question: How far does low mood or loss of interest limit the character's life?
        weight: 0.20
        min_tier: T2
        anchors:
          "0": A source says that their mood is sound.
          "1": Low spells pass, and limit nothing.
          "2": Low mood persists, and daily life takes more effort.
          "3": Work, ties or self-care have plainly suffered.
          "4": Most of daily life has stopped.
          "5": They can't meet their basic needs without help.
      - id: anxiety-severity
        question: How far does fear or worry limit the character's life?
        weight: 0.20
        min_tier: T2
        anchors:
          "0": A source says that they worry no more than events warrant.
          "1": Bouts of worry pass, and limit nothing.
          "2": Worry persists, and daily life takes more effort.
          "3": They avoid things that matter to them, or work or ties have plainly suffered.
          "4": Fear dictates most of their day.
          "5": They can't meet their basic needs without help.
