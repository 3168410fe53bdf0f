format_version: 1
rubric: change-plan
language: en
held_out: true
defects:
- kind: missing
  sinks:
  - risks
  why: No risk is named.
  edits:
  - old: |+
      ## Risks

      - Mailbox providers may throttle mail from the new addresses. This is likely if volume rises quickly, and would delay receipts. The gradual increase follows the provider's warm-up schedule, and `notify` retries deferred mail for a day.
      - Our SPF record may exceed the limit of ten DNS lookups, which would harm all our mail. It uses seven now and the provider adds two. A check in the DNS repository refuses any change that passes ten.
      - An address that bounces on one route may be mailed again by the other, a small harm to our reputation. Both routes write to one suppression table, which `notify` reads before every send.

    new: ''
- kind: hollow
  sinks:
  - verification
  why: No check has a pass mark.
  edits:
  - old: |-
      Hana reads the figures at 09:00 on each working day from step 3 onward. The share is raised, and the move is finally accepted, only if all of these held for the previous two days:

      - At least 99% of messages were accepted by the receiving server.
      - At least 99.9% passed DMARC, according to the aggregate reports.
      - 95% of password resets were delivered within 30 seconds.
      - Test messages reached the inbox at all four of the largest mailbox providers.
    new: 'Hana reads the figures at 09:00 on each working day from step 3 onward. Every increase is governed by evidence:
      we take a rounded view of deliverability, drawing on the full range of signals available to us, and proceed only
      when the picture is clearly healthy. The same rigorous standard applies to final acceptance, so that we can be certain
      that the new route performs as our customers expect.'
- kind: contradiction
  sinks:
  - consistency
  touches:
  - rollback
  - steps
  why: The steps and the way back keep the Postfix servers until 19 October; the last section has them gone by 30 September.
  edits:
  - old: Finance has been told to expect the provider's first invoice at the start of October.
    new: Finance has been told to expect the provider's first invoice at the start of October, and no further charge for
      the Postfix servers, which are returned to the hosting company on 30 September.
