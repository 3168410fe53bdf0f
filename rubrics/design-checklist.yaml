id: design-checklist
version: 1.0.0
title: Design checklist
description: >-
  Eight things that a design document or decision record should state. Each check asks whether the thing is there,
  not whether it is good. A placeholder, an empty heading, a promise to decide later and a denial all count as absent.
artifact_types: [adr, design]
scale: {min: 0, max: 1}
aggregation: mean
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
dimensions:
  - id: completeness
    name: Completeness
    criteria:
      - id: alternatives
        question: Does the document name an option that was considered and rejected?
        anchors:
          "0": No rejected option is named, or the document says that none was considered, or leaves a placeholder.
          "1": At least one specific option other than the chosen one is named, and it is clear that it was not chosen.
        remedies:
          - Name at least one other option, and say why it lost.
        screen:
          topic: an option that was rejected
          claims:
            - One of the approaches was considered but not chosen.
          question: Does this explain why some other approach was not chosen?
          denial: No other options were considered.
          like:
            - "Alternatives considered: RabbitMQ was rejected because it cannot replay messages."
            - We considered building it ourselves but decided against it.
            - We also evaluated MongoDB and ruled it out for its lack of joins.
            - "Options: Do nothing. Not chosen, since the problem only gets worse."
            - "Considered options: Keep the monolith"
            - "Rejected ideas: A bigger server would be simpler, but it does not solve availability."
            - Polling was the obvious candidate, but it wastes too much battery, so we dropped it.
            - A hosted product lost out on price.
            - We chose gRPC over REST, which has no streaming.
            - Someone suggested spreadsheets; that was turned down as too fragile.
            - "Option = Vendor B, Outcome = Discarded, Reason = No offline mode"
            - "Why not GraphQL: It would have needed a second gateway, and nobody here knows it."
            - "Other approaches: Sharding by region could work, though it would make reports far harder."
            - We looked at Terraform first and abandoned the idea.
            - Instead of upgrading in place, which we set aside as too risky, we start afresh.
            - The rival proposal did not make the cut.
            - We went with Go rather than Java, which starts too slowly.
            - "Alternatives considered, ActiveMQ: Lacks the throughput that we need."
            - "Options, Cassandra: Rejected."
            - "Option 2, a shared database: Not chosen."
          unlike:
            - "Alternatives: None were considered."
            - We did not look at any other options.
            - "Alternatives considered: TBD"
            - Other options may be evaluated later.
            - Invalid requests are rejected with an error.
            - Users can choose an alternative delivery address.
            - The old feature will be dropped.

      - id: owner
        question: Does the document name a person who owns the decision or the work?
        anchors:
          "0": >-
            Nobody is named as responsible. A team, a job title, a placeholder or a person who is only mentioned
            does not count.
          "1": An individual is named as the owner, or as responsible or accountable.
        remedies:
          - Name the one person who answers for this, not a team or a role.
        screen:
          topic: who is responsible
          claims:
            - Someone is the owner or is in charge.
          question: Does this give the first name or surname of a person?
          denial: No individual has been named.
          like:
            - "Owner: Maria Lopez"
            - "DRI: Wei Chen"
            - "Accountable: Kwame Mensah (Platform)"
            - "Decision owner: @jsmith"
            - "Ownership: Anna Kowalska, staff engineer, owns this decision."
            - John Baker is responsible for the migration.
            - Priya Patel will lead the work and answers for the result.
            - The person in charge is Yusuf Demir.
            - Lars is driving this and is the point of contact.
            - This is assigned to Sofia Rossi, who will see it through.
            - "Role = Responsible, Name = Kenji Sato"
            - "Tech lead: Amara Okafor"
            - "Owner: Bob Miller"
            - "Owner: Alex"
            - This proposal is owned by Emily Clark.
          unlike:
            - "Owner: TBD"
            - "Owner: the Platform team"
            - "Owner: unassigned"
            - The infrastructure group is responsible for this.
            - "Accountable: Director of Engineering"
            - We still need to find an owner.
            - Thanks to Peter Novak for his comments on the draft.
            - Laura Kim reported the problem last spring.
            - "Reviewers: Omar Aziz"
            - David Stern, who wrote the old system, has left.
            - Each account has one owner.

      - id: rollback
        question: Does the document say how the change would be undone?
        anchors:
          "0": No way back is described, or the document says that there is none, or leaves it for later.
          "1": A concrete step or mechanism returns the system to how it was.
        remedies:
          - Say what someone would do to return to the old behaviour, and for how long that stays possible.
        screen:
          topic: how to revert the change if it goes wrong
          claims:
            - There is a way to go back to the old system.
          question: Does this explain how to go back to the previous setup?
          denial: There is no plan for going back.
          like:
            - "Rollback: Redeploy the previous release."
            - "Rollback plan: Turn off the feature flag."
            - If it goes wrong, we point DNS back at the old cluster.
            - Disabling the setting restores the old behaviour at once.
            - To undo the change, revert the commit and run the down migration.
            - The legacy service keeps running for a month, so we can switch back at any time.
            - "Backing out: Restore the snapshot taken before the upgrade."
            - Should problems appear, set the variable to its earlier value and restart.
            - Removing a customer from the list returns them to the original code path.
            - "Exit plan: Reinstall the former version and re-enable the cron job."
            - We can fall back to the paper process, which stays in place.
            - Moving the traffic weight to 0 sends all requests to the existing servers again.
            - "Reversibility: One configuration change brings the earlier system back."
            - In case of trouble, the operator reconnects the old device.
          unlike:
            - "Rollback: TBD"
            - There is no rollback; the change is irreversible.
            - We cannot go back once the data is deleted.
            - A rollback plan will be written later.
            - A failed database transaction is rolled back automatically.
            - The old system will be switched off and removed.
            - We take a backup every night.
            - An interrupted job resumes where it stopped.

      - id: latency
        question: Does the document set a numeric target for latency or response time?
        anchors:
          "0": >-
            No target has a number. "Fast", a measurement of today's system, a timeout or a schedule does not count.
          "1": A target, budget or limit for how long an operation takes is given as a number with a unit.
        remedies:
          - Give a number, a unit and a percentile, such as "p95 under 200 ms".
        screen:
          topic: a speed requirement
          claims:
            - There is a target for how fast something must be.
          question: Is this a requirement on response time?
          denial: No target has been set.
          # A duration, and either a word that makes it a limit, or a latency figure that is not dated to the present.
          pattern: >-
            (?ix) ^(?=.*(
              (\d | \b(an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|\w+teen|\w+ty|hundred|half|sub))
              [\s-]* ((milli|micro|nano)?seconds? | m?secs? | minutes? | mins?) \b | \d\s*[mµμun]?s\b | \(ms\).*\d))
            (.*([<≤] | \b(must|shall|should|needs?|ha(s|ve)\sto|requir\w+|target\w*|goals?|aim\w*|objectives?|budget\w*
              |sl[oa]s?|limit\w*|ceiling|max\w*|cap|capped|bound\w*|deadline|constraints?|under|below|within|inside
              |at\smost|than|exceed\w*|or\s(less|better|faster)|commit\w*|promis\w+|guarantee\w*|allow\w*|accept\w*
              |expect\w*|want|keep|stay|hold|(down|cut\w*|reduc\w+)\b.*\bto)\b)
            | (?!.*\b(current\w*|today|now|measured|was|context)\b) .*\b(p\d\d|percentile|latency|response\stime))
          like:
            - "Latency target: p99 under 200 ms."
            - Requests must complete within two seconds.
            - "Performance: The response time should stay below 500 milliseconds at the 95th percentile."
            - "SLO: 99% of reads in 50 ms or less"
            - The budget from click to result is 1.5 s.
            - It may take no longer than 3 seconds for a message to appear.
            - We aim for a median of 80 ms end to end.
            - "Requirements: Page load at most 1 second."
            - "Metric = Checkout p95, Target = < 300 ms"
            - An update has to reach every device in under one minute.
          unlike:
            - Today the query takes 9 seconds.
            - "Context: The current p99 is 1,400 ms, and users complain."
            - Last week we measured 850 ms on the old system.
            - The job runs every 5 minutes.
            - Sessions expire after 30 minutes.
            - The client retries after a timeout of 10 seconds.
            - An alert fires if errors stay above 1% for five minutes.
            - The migration needs 20 minutes of downtime.
            - Rolling back takes about two minutes.
            - Pages take 6 seconds to load, which is too slow.
            - Cached results have a TTL of 120 seconds.

      - id: security
        question: Does the document describe a specific security measure?
        anchors:
          "0": No measure is named. A general assurance, a review still to come or a denial does not count.
          "1": The design includes a specific control, such as encryption, authentication or an access rule.
        remedies:
          - Name the controls, such as who may call what, how they prove it and what is encrypted.
        screen:
          topic: a security measure
          claims:
            - A security measure is used.
          question: Is this about encryption, authentication or access control?
          denial: No security measures have been specified.
          threshold: 3
          like:
            - "Security: All traffic uses TLS 1.3, and data is encrypted at rest."
            - Callers authenticate with OAuth tokens.
            - Access is restricted by role, with least privilege.
            - Secrets are kept in a vault and rotated every 90 days.
            - Only administrators can read the records, and every access goes to an audit log.
            - Webhooks carry an HMAC signature, which we verify.
            - The database sits in a private subnet behind a firewall allowlist.
            - Staff sign in through SSO with two-factor authentication.
            - Passwords are salted and hashed, and repeated failures lock the account.
            - Personal data is masked before it leaves the service.
            - Input is sanitised to prevent injection attacks.
            - Untrusted code runs in a sandbox with no network.
            - Each device has its own certificate, which can be revoked.
            - Images are scanned for vulnerabilities and viruses.
          unlike:
            - "Security: TBD"
            - We take security seriously and will follow best practice.
            - The system must be secure.
            - A security review will happen later.
            - There are no security implications.
            - The endpoint has no authentication.
            - The key-value store uses the order id as its key.
            - The security team was at the meeting.

      - id: cost
        question: Does the document state what the decision will cost, as an amount of money?
        anchors:
          "0": No amount is given for this decision. "Cheap", a placeholder or a sum about something else does not count.
          "1": The cost of building or running it is given as an amount, exact or estimated.
        remedies:
          - Estimate the one-off and the running cost, with a currency and a period.
        screen:
          topic: what it will cost
          claims:
            - The text says how much it will cost.
          question: Is this a cost that we will pay?
          denial: The amount is a customer's payment or a past loss.
          pattern: >-
            (?x) [$€£¥₹₩₦₽₺₪₱฿₫]\s?\d | \d[kKmM]?\s?[$€£¥₹₽₺₫]
            | \b([A-Z]{3}|R|Rs\.?|RM|Rp|kr\.?)\s?\d | \d[kKmM]?\s?([A-Z]{3}|kr|zł|Kč)\b
            | \(([A-Z]{3}|[$€£¥₹])[^)]*\).*\d
            | (?i:\b(dollars?|euros?|pounds?|cents?|pence|francs|yen|yuan|rupees|pesos|rand|reais|kron[ae]r?|kronor|grand)\b)
          like:
            - "Cost: About $500 per month."
            - The budget for this is 20,000 euros a year.
            - We estimate the spend at USD 3k.
            - The licence is £40 per seat.
            - Hosting adds roughly €1,200 to the monthly bill.
            - "Hardware: 12 servers, $48,000 one-off"
            - "Total: $9,300"
            - The supplier quoted CHF 15,000 for the work.
            - Finance approved ₹800,000 for the project.
            - Running it will come to nine hundred dollars a quarter.
          unlike:
            - Last year's outage lost us $2 million in sales.
            - Orders above €500 need a manager's approval.
            - The company processes $40M in payments each year.
            - A customer was wrongly charged £75.
            - Our subscribers pay $9.99 for the premium plan.
            - Prices such as $19.99 are stored in cents.
            - We were fined €30,000.
            - Data is encrypted with AES 256 and TLS 1.3.
            - See ADR 12 and RFC 7519.

      - id: monitoring
        question: Does the document say how the system will be monitored once it runs?
        anchors:
          "0": No metric, dashboard or alert is described, or the document declines or postpones monitoring.
          "1": A specific metric, dashboard or alert for the new system is described.
        remedies:
          - Say what is measured, where it is shown and who is told when it goes wrong.
        screen:
          topic: monitoring and alerts
          claims:
            - The system will be monitored.
          question: Does this describe how the system is monitored?
          denial: No monitoring has been set up.
          threshold: 2
          like:
            - "Monitoring: Error rate and latency are shown on a Grafana dashboard."
            - An alert pages the on-call engineer when the queue exceeds 1,000 messages.
            - "Observability: The service exports metrics to Prometheus and traces to Jaeger."
            - We track failed jobs in Datadog and review the chart daily.
            - A CloudWatch alarm fires if the disk is 80% full.
            - If no heartbeat arrives for five minutes, the duty manager gets a text.
            - A health check probes the endpoint every minute and posts to Slack when it fails.
            - Throughput and backlog are plotted on the team's screen.
            - "Operations: We watch consumer lag and cache hit ratio, with a warning at a set threshold."
            - Each run emits a counter of successes and failures.
            - Crashes are reported to Sentry, and a spike opens a ticket.
            - Supervisors see the live status of every unit and are notified when one goes offline.
            - A daily report lists the errors and is emailed to the support lead.
          unlike:
            - "Monitoring: TBD"
            - We will not add any monitoring or alerts.
            - Dashboards can be set up later.
            - We will keep an eye on it.
            - The old system had no monitoring, so nobody noticed the failure.
            - Each desk gets a second monitor.
            - Customers receive a notification when their order ships.
            - The build fails if a test fails.

      - id: testing
        question: Does the document say how the change is tested?
        anchors:
          "0": No test is described, or the document declines or postpones testing, or only promises to "test it well".
          "1": A specific test, trial or verification of the change is described, planned or already done.
        remedies:
          - Say which tests run, against what, and what result lets the change go ahead.
        screen:
          topic: testing
          claims:
            - A test or trial is run to check that it works.
          question: Does this describe a test, trial or experiment?
          denial: No tests have been specified.
          like:
            - "Testing: Unit and integration tests run in CI on every pull request."
            - We will load test at twice the peak traffic in staging.
            - "Test plan: Contract tests cover each endpoint, and an end-to-end suite covers checkout."
            - We ran both versions on last month's data and compared the outputs.
            - "Validation: A dry run on a copy of the database confirmed that the row counts match."
            - Twenty users piloted it for a week and worked through a list of scenarios.
            - QA will verify the flows by hand on three devices before release.
            - The build fails if the results differ from the expected files.
            - We killed a node during a drill and checked that nothing was lost.
            - The parser is fuzzed with random input, and a regression suite runs nightly.
            - "Verification: Recorded traffic is replayed against the new service."
            - Prototypes were put through heat, cold and drop trials, and all passed.
            - A benchmark and smoke checks must pass before each deployment.
          unlike:
            - "Testing: TBD"
            - No tests are planned.
            - We will figure out the test strategy later.
            - It will be thoroughly tested.
            - The legacy code has no tests.
            - Patients can view their blood test results online.
            - The server validates each request and checks the signature.
            - An alert fires when the error rate rises.
