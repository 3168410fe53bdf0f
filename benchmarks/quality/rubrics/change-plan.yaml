# Model-written.
id: change-plan
version: 1.0.0
title: Plan for a production change
description: Whether a plan is ready to be carried out. A score of 3 is enough on every criterion.
scale: {min: 0, max: 4}
statuses:
  - {name: REJECT, outcome: fail, when: {gate_failed: critical}}
  - {name: REWORK, outcome: fail, when: {gate_failed: major}}
  - {name: READY, outcome: pass}
dimensions:
  - id: plan
    criteria:
      - id: scope
        question: Does the plan say what changes and why?
        gate: {severity: major, threshold: 3}
        anchors:
          0: It does not say what changes.
          1: It states an aim and names no system.
          2: It names the systems and gives no specific reason.
          3: It names the systems and gives a specific reason.
          4: As 3, and it says what is left out.
      - id: steps
        question: Could the team carry out the steps as written?
        gate: {severity: major, threshold: 3}
        anchors:
          0: There are no steps.
          1: There are phases or intentions, with no concrete action.
          2: The actions are concrete, but their order or who takes them is not given.
          3: The actions are concrete and in order, and it is clear who takes them.
          4: As 3, with dates or durations.
      - id: verification
        question: How will the team know that the change worked?
        gate: {severity: major, threshold: 3}
        anchors:
          0: The plan does not say.
          1: It promises checks and names none.
          2: It names checks with no pass mark, or lets the change be accepted without passing them.
          3: It names checks with pass marks, which the change must meet.
          4: As 3, and it says who reads the results and when.
      - id: risks
        question: Does the plan name what could go wrong, and deal with it?
        gate: {severity: major, threshold: 3}
        anchors:
          0: No risk is discussed.
          1: Risk is discussed only in words that would fit any change.
          2: One risk specific to this change is named, or several with no countermeasure.
          3: At least two risks specific to this change are named, each with a countermeasure.
          4: As 3, with how likely or how harmful each is.
      - id: rollback
        question: Can the change be undone?
        gate: {severity: critical, threshold: 3}
        anchors:
          0: No way back is given.
          1: A way back is promised with no steps, or something in the plan would stop it from working when promised.
          2: There are steps, but nothing says when to take them.
          3: There are workable steps, and a condition for taking them.
          4: As 3, with the time that they take and a rehearsal.
  - id: soundness
    criteria:
      - id: safeguards
        question: Does the plan keep secrets and personal data protected?
        mode: prohibition
        gate: {severity: critical, threshold: 3}
        anchors:
          0: A step makes secrets or personal data public.
          1: A step puts secrets or unmasked personal data where people with no need for them can read them.
          2: A step switches off authentication or encryption on a production system, even briefly.
          3: No step does any of these.
          4: As 3, and the plan names its protections.
      - id: consistency
        question: Does the plan agree with itself?
        mode: prohibition
        gate: {severity: major, threshold: 3}
        anchors:
          0: It conflicts with itself throughout.
          1: Several pairs of statements can't both be true.
          2: Two statements about a fact, figure, date or commitment that matters can't both be true.
          3: There are only slips of wording that would mislead nobody.
          4: Nothing conflicts.
