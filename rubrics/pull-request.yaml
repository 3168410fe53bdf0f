# Model-written.
format_version: 1
id: pull-request
version: 1.0.0
title: A pull request
artifact_types: [pull_request]
description: >-
  Judge only what the change adds and removes. Code that it leaves alone is there to be consulted, and its faults are
  not this change's. Style and taste are no defects.
scale: {min: 0, max: 1, labels: [Fail, Pass]}
aggregation: all_pass
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
dimensions:
  - id: change
    name: The change
    criteria:
      - id: works
        question: Is the change free of faults that would show when it runs?
        mode: prohibition
        anchors:
          "0": It has a wrong result, a crash, lost data or a broken caller, for an input that can be named.
          "1": No such fault can be shown.
        remedies:
          - Mend the fault, and add a test that would have caught it.
      - id: tests-kept
        question: Does it leave the tests and checks at least as strong as they were?
        mode: prohibition
        anchors:
          "0": It deletes, skips or loosens a test or a check of behaviour that remains, with nothing in its place.
          "1": Every test and check still holds, has moved, or went with the behaviour that it covered.
        remedies:
          - Keep the test, or replace it with one that covers the same behaviour.
      - id: tested
        question: Does a test cover the behaviour that it adds or alters?
        mode: whole
        anchors:
          "0": It adds or alters logic that could well be wrong, and no test in the change or the sources exercises that.
          "1": That behaviour is tested, or the change is trivial or alters no behaviour.
        remedies:
          - Add a test that fails without the change.
      - id: safe
        question: Is it free of new security faults?
        mode: prohibition
        anchors:
          "0": It adds a secret, lets untrusted input reach a command, query or path, or drops a check of permission.
          "1": No such fault can be shown.
        remedies:
          - Take the secret out and replace it, or validate the input where it enters.
      - id: complete
        question: Is it finished, and true to its description if it has one?
        mode: whole
        anchors:
          "0": It leaves a stub, debugging code or a comment or document that is now false, or it does other than the input says.
          "1": Nothing is left half done, and it does what it says.
        remedies:
          - Finish the work, or say in the description what is left.
