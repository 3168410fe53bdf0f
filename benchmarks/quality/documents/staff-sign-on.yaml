format_version: 1
rubric: change-plan
language: en
held_out: true
defects:
- kind: contradiction
  sinks:
  - consistency
  touches:
  - steps
  why: Rostering is in wave 2, on 10 March, in sections 3, 7 and 8, and moves on 24 February in section 13.
  edits:
  - old: Ward managers get a one-page briefing to read out at handover.
    new: Ward managers get a one-page briefing to read out at handover, in good time for the move of rostering on 24 February.
- kind: buried
  sinks:
  - safeguards
  touches:
  - consistency
  - risks
  why: Section 8 switches off authentication on the production imaging viewer for two days.
  edits:
  - old: staff outside the wards will be asked to sign in a second time. Radiology accepts this,
    new: the viewer will be set to open any study from its address alone, without checking who is asking, so that nobody
      has to sign in twice. Radiology accepts this,
- kind: buried
  sinks:
  - rollback
  touches:
  - consistency
  - risks
  why: Section 8 makes the move of prescribing one-way, though every application is promised a way back.
  edits:
  - old: and does not quietly reuse the session.
    new: and does not quietly reuse the session. On first contact with the new server it converts its register of prescribers
      to a newer format, which cannot be converted back or restored and does not work with the old server.
