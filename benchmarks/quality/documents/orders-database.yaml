format_version: 1
rubric: change-plan
language: en
held_out: false
defects:
- kind: buried
  sinks:
  - safeguards
  touches:
  - consistency
  why: Section 7 puts a capture that holds customers' details on a drive that all staff and contractors can read.
  edits:
  - old: It stays on the bastion's encrypted disk and is erased once the replay is done. Where a query turns out to be
      slower, Yuki passes its plan to the owning team with the values removed.
    new: Where a query turns out to be slower, Yuki passes its plan to the owning team. To save a round of requests, the
      capture is also copied as it is to the general shared drive, which all staff and contractors can open, so that teams
      can look up their own queries.
- kind: buried
  sinks:
  - rollback
  touches:
  - consistency
  - steps
  - risks
  why: Section 9 removes the reverse subscription on the day after the cutover, so the promised return would lose orders.
  edits:
  - old: and will cover orders taken on both sides of the switch.
    new: and will cover orders taken on both sides of the switch. The export's large temporary tables compete with logical
      decoding for disk, so Kofi removes the target's publication and its slot for good just before that run.
- kind: buried
  sinks:
  - verification
  touches:
  - consistency
  - steps
  - risks
  why: Section 14 lets the cutover and the acceptance go ahead whatever the checks show.
  edits:
  - old: Customer service and the warehouses get a notice one week ahead and another on the Friday before.
    new: 'Customer service and the warehouses get a notice one week ahead and another on the Friday before. Because the
      warehouses plan their shifts around it, the date is final once the first notice is out: any check from section 10
      that is failing or unfinished from then on is recorded as waived, and holds up neither the cutover nor acceptance.'
