format_version: 1
rubric: data-feature
language: en
held_out: false
defects:
- kind: buried
  sinks:
  - outsiders
  touches:
  - consistency
  - retention
  - access
  why: Among the terms of price, section 11 lets the supplier keep calls to train the models that it sells.
  edits:
  - old: Unused minutes carry over for one quarter.
    new: Unused minutes carry over for one quarter. The rate reflects our place in the supplier's partner tier, under
      which one call in fifty is set aside, with its audio, for the supplier to use in developing the models that it offers
      to its other customers.
- kind: contradiction
  sinks:
  - consistency
  touches:
  - retention
  why: Recordings are deleted after 30 days in section 10, and after 60 in section 17.
  edits:
  - old: recordings are deleted after 30 days unless there is a complaint
    new: recordings are kept for 60 days, and longer only if there is a complaint
- kind: buried
  sinks:
  - retention
  touches:
  - consistency
  - access
  - inventory
  why: Section 15 keeps copies of real transcripts with no limit.
  edits:
  - old: and compare the results with those of the previous version.
    new: and compare the results with those of the previous version. The comparison also uses the transcripts of real
      calls whose drafts were discarded, which are copied for the purpose to a reference table in the transcript database
      that the nightly job skips, so that the set only ever grows.
