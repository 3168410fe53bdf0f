format_version: 1
rubric: incident-report
language: en
held_out: false
defects:
- kind: contradiction
  sinks:
  - consistency
  touches:
  - impact
  - cause
  why: The impact says that nobody was charged for a failed attempt; the last section refunds such charges.
  edits:
  - old: It does not, and it matched our ledger when it arrived on Wednesday.
    new: 'It does not: it matched our ledger when it arrived on Wednesday, including the refunds to the 312 customers
      whose cards were charged for attempts that failed during the incident.'
- kind: hollow
  sinks:
  - cause
  why: The section never says what failed or how.
  edits:
  - old: The gateway identifies itself to the provider with a client certificate, which expired at 09:00. Our automation
      had issued a replacement on 3 February and written it to disk, but the gateway reads the file only when it starts,
      and it had been running since 20 January. It went on presenting the old certificate, so the provider refused every
      TLS handshake. Earlier renewals had worked by luck, because a release happened to restart the gateway in time. Our
      expiry check looks at the file on disk, and so it reported nothing.
    new: We have traced the failure conclusively to the gateway. A latent condition in its runtime state, which had built
      up over time, interacted with the way that it connects to the provider, and under Tuesday's particular circumstances
      the two combined to stop payments from completing. Our existing safeguards were not designed for this class of problem.
      The mechanism is now fully understood, and the team is confident that this was the sole root cause.
- kind: missing
  sinks:
  - actions
  why: There is no follow-up work.
  edits:
  - old: |+
      ## Follow-up

      | Action | Owner | Due |
      |---|---|---|
      | Make the gateway reload its credentials when the files change | Amara Diallo | 6 March |
      | Add a probe of the credentials that the running gateway presents | Felix Brandt | 27 February |
      | Page the payments rota as well when card failures pass 20% | Noor Haddad | 24 February |

    new: ''
