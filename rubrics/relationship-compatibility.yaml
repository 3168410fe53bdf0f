# Model-written. The anchors are in our own words and hold no instrument's items.
format_version: 1
id: relationship-compatibility
version: 1.0.0
title: Compatibility of two characters
description: >-
  How well two written characters get on as a pair. Score the pair, not either one, and weigh both sides' sources. What
  they did together outweighs what either claims. If no source speaks to a criterion, cite nothing, and it is left out:
  silence is not a score of 0.
scale: {min: 0, max: 5}
subjects: 2
min_coverage: 0.5
confidence_from_coverage: {high: 0.8, medium: 0.5}
normalization: min_max
statuses:
  - {name: Incompatible, outcome: fail, when: {overall_below: 2}}
  - {name: At-Risk, outcome: conditional, when: {overall_below: 3}}
  - {name: Compatible, outcome: pass, when: {overall_below: 4}}
  - {name: Highly-Compatible, outcome: pass}
notes:
  - This rubric scores written character profiles. It is not a clinical or hiring instrument.
dimensions:
  # One dimension, so that the weights keep their proportions whichever criteria are excluded.
  - id: compatibility
    name: Compatibility
    criteria:
      - id: horsemen-absence
        question: Are their quarrels free of attacks on character, scorn, deflected blame and shutting the other out?
        weight: 0.25
        min_tier: T3
        anchors:
          "0": All four run through their quarrels.
          "1": Scorn recurs, or the other three all do.
          "2": Two of the four recur, or scorn has appeared.
          "3": One recurs, and there is no scorn.
          "4": One appears rarely, and there is no scorn.
          "5": Quarrels are described, and show none of the four.
      - id: repair-attempts
        question: When things go wrong between them, do they try to mend it, and does it work?
        weight: 0.20
        min_tier: T3
        anchors:
          "0": Neither tries, and quarrels only grow.
          "1": One tries, and is rebuffed.
          "2": Attempts come late, and often fail.
          "3": Attempts mostly work, but nearly always come from the same one.
          "4": Both try, and it mostly works.
          "5": Both raise matters gently, mend them early and change what they do for the other.
      - id: positivity-ratio
        question: How far do warm exchanges outnumber hostile ones?
        weight: 0.20
        min_tier: T3
        anchors:
          "0": There are fewer than three warm exchanges to each hostile one.
          "1": There are about three to one, and warmth vanishes in a quarrel.
          "2": There are about four to one, and warmth vanishes in a quarrel.
          "3": There are about four to one, and some warmth survives a quarrel.
          "4": There are five or more to one in ordinary times.
          "5": There are five or more to one, and warmth holds under strain.
        guidance: Sources seldom count. Estimate from the ordinary days and the quarrels that they describe.
      - id: attachment-pairing
        question: Do their ways of seeking closeness and distance steady each other?
        weight: 0.20
        min_tier: T3
        anchors:
          "0": One clings and the other retreats, and each makes the other worse.
          "1": Both are insecure, and often set off each other's fears.
          "2": Both are insecure, but have an uneasy balance.
          "3": One is secure, and usually steadies the other.
          "4": Both are mostly secure, with a sore spot that the other allows for.
          "5": Both rely on each other freely, and are at ease apart.
      - id: similarity-complementarity
        question: Do they share what matters, and do their differences help?
        weight: 0.15
        min_tier: T3
        anchors:
          "0": They are opposed in most things, and feed each other's worst habits.
          "1": They are opposed on central values or plans.
          "2": They share some ground, but a central difference keeps causing friction.
          "3": They share central values, and their differences neither help nor harm.
          "4": They share central values, and one covers a weakness of the other.
          "5": They share central values and plans, and each covers a weakness of the other.
