# Model-written.
id: incident-report
version: 1.0.0
title: Incident report
description: Whether a report is fit to be filed as the record of an incident.
scale: {min: 0, max: 2}
statuses:
  - {name: RETURN, outcome: fail, when: {overall_below: 1.5}}
  - {name: AMEND, outcome: conditional, when: {overall_below: 2}}
  - {name: ACCEPT, outcome: pass}
dimensions:
  - id: report
    criteria:
      - id: impact
        question: Does the report say who was affected, and how much?
        anchors:
          0: It does not describe the effect on users.
          1: It describes the effect, with no count or share of the users or operations affected.
          2: It describes the effect, with a count or share of the users or operations affected.
      - id: timeline
        question: Does the report say when things happened?
        anchors:
          0: It gives no times.
          1: It lacks the time of the start, the detection or the recovery.
          2: It gives the times of the start, the detection and the recovery.
      - id: cause
        question: Does the report explain the cause?
        anchors:
          0: It gives no cause, or only words that would fit any incident.
          1: It names the component or change at fault, but not how that led to the failure.
          2: It names the specific fault and explains how that led to the failure.
      - id: recovery
        question: Does the report say how service was restored, and how that was confirmed?
        anchors:
          0: It says neither.
          1: It gives the specific action or the specific check, but not both.
          2: It gives the specific action, and a specific check or measurement that confirmed recovery.
      - id: actions
        question: Does the report commit to follow-up work?
        anchors:
          0: There is none, or only general intentions.
          1: There are specific actions, but at least one lacks a named person or a date.
          2: There are specific actions, each with a named person and a date.
      - id: consistency
        question: Does the report agree with itself?
        mode: prohibition
        anchors:
          0: Several pairs of statements can't both be true.
          1: Two statements about a fact, figure or time that matters can't both be true.
          2: Nothing that matters conflicts.
