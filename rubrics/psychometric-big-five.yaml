# Model-written. The anchors are in our own words and hold no instrument's items.
format_version: 1
id: psychometric-big-five
version: 1.0.0
title: Character traits
description: >-
  How strongly a written character shows each of ten traits. A score measures how much of the trait there is, and 5 is
  no better than 0: give the level that fits most closely. Conduct that recurs across settings outweighs one incident
  or a label. If no source speaks to a trait, cite nothing, and it is left out: silence is neither a low nor a middle
  score. Actions name the evidence that would settle a score, never a change to the character.
scale: {min: 0, max: 5}
min_coverage: 0.5
confidence_from_coverage: {high: 0.8, medium: 0.5}
normalization: z_score
notes:
  - This rubric scores written character profiles. It is not a clinical or hiring instrument.
  - The overall score averages unrelated traits and measures nothing. Read each trait and domain for itself.
dimensions:
  - id: big-five
    name: Big Five
    weight: 0.70
    criteria:
      - id: openness
        question: How far does the character seek out new ideas and experiences?
        min_tier: T3
        anchors:
          "0": Turns away whatever is unfamiliar, in every setting shown.
          "1": Keeps to the known, and tries something new only when made to.
          "2": Prefers the known, but takes up a new thing once its use is plain.
          "3": Explores willingly within one or two interests.
          "4": Goes looking for new ideas, places or art in several parts of life.
          "5": Exploring and inventing shape most of their choices, even at a cost.
      - id: conscientiousness
        question: How far does the character plan, keep order and see commitments through?
        min_tier: T3
        anchors:
          "0": Drops commitments as a rule, and nobody counts on them.
          "1": Finishes things only under pressure from others.
          "2": Meets the commitments that matter most, and lets the rest slip.
          "3": Usually prepares and delivers, with some lapses.
          "4": Prepares and delivers unprompted, also when the work is dull.
          "5": Holds to plans and standards in every setting, even at a cost.
      - id: extraversion
        question: How far does the character seek company, attention and activity?
        min_tier: T3
        anchors:
          "0": Arranges life so as to be alone.
          "1": Bears company when needed, and leaves as soon as possible.
          "2": Enjoys a few familiar people, but seldom makes the first move.
          "3": Joins in readily, and also seeks time alone.
          "4": Often starts conversations and gatherings, strangers included.
          "5": Seeks company nearly all the time, and takes the lead in it.
      - id: agreeableness
        question: How far does the character trust others and make room for their needs?
        min_tier: T3
        anchors:
          "0": Meets nearly everyone with suspicion or hostility.
          "1": Is often harsh, and gives way only for gain.
          "2": Is civil, but puts their own interest first when interests clash.
          "3": Usually cooperates, and is kind to those close by.
          "4": Helps and forgives readily, outsiders included.
          "5": Puts others first in nearly every clash, even at a cost.
      - id: neuroticism
        question: How easily is the character distressed, and for how long?
        min_tier: T3
        anchors:
          "0": Stays even through serious setbacks.
          "1": Is shaken only by serious setbacks, and soon recovers.
          "2": Is sometimes upset by ordinary strain, and soon recovers.
          "3": Is often upset by ordinary strain, and it lingers.
          "4": Small troubles bring distress that gets in the way of work or ties.
          "5": Distress is nearly constant, and governs their choices.
  - id: dark-triad
    name: Dark Triad
    weight: 0.10
    criteria:
      - id: narcissism
        question: How far does the character claim admiration and special treatment?
        min_tier: T3
        anchors:
          "0": Shares credit and takes criticism, where there was a chance to do otherwise.
          "1": Enjoys praise without asking for it.
          "2": Now and then inflates their own part.
          "3": Often angles for admiration, and resents criticism.
          "4": Expects exceptions, and belittles rivals.
          "5": Treats people as an audience, and punishes those who don't admire.
      - id: machiavellianism
        question: How far does the character steer others by calculation and deceit?
        min_tier: T3
        anchors:
          "0": Deals openly even when that loses an advantage.
          "1": Is tactful, but does not mislead.
          "2": Now and then holds back a fact for advantage.
          "3": Often flatters or misleads to get a result.
          "4": Plans deceptions ahead, and cultivates people for their use.
          "5": Runs nearly every tie, close ones too, as a scheme.
      - id: psychopathy
        question: How far does the character act without regard for harm to others?
        min_tier: T3
        anchors:
          "0": Takes care not to harm, and makes amends unasked.
          "1": Is sometimes thoughtless, and sorry afterwards.
          "2": Now and then takes risks at others' expense, with little regret.
          "3": Often disregards the harm that they cause.
          "4": Harms others knowingly and repeatedly, without remorse.
          "5": Is cruel or reckless in every setting, whatever the consequences.
  - id: attachment
    name: Attachment
    weight: 0.20
    criteria:
      - id: attachment-anxiety
        question: How far does fear of being left drive the character in close ties?
        min_tier: T3
        anchors:
          "0": Takes absence and quarrels without doubting the tie.
          "1": Doubts it only after a real rupture.
          "2": Sometimes asks for reassurance, and is settled by it.
          "3": Often reads distance as rejection.
          "4": Checks on or tests those close to them, and reassurance soon wears off.
          "5": Fear of being left governs every close tie.
      - id: attachment-avoidance
        question: How far does the character keep close ties at a distance?
        min_tier: T3
        anchors:
          "0": Confides, and gives and accepts support freely.
          "1": Opens up after a little time.
          "2": Keeps some matters back even from those closest.
          "3": Often withdraws when a tie deepens or is strained.
          "4": Refuses support, and seldom confides in anyone.
          "5": Ends or prevents every tie that would bring closeness.
