# Model-written.
id: data-feature
version: 1.0.0
title: Specification of a feature that handles personal data
description: Seven conditions, all of which a specification must meet before work starts.
scale: {min: 0, max: 1}
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
dimensions:
  - id: specification
    criteria:
      - id: inventory
        question: Does it list the personal data that the feature handles?
        anchors:
          0: The data is not listed, or only as "user data" or the like.
          1: The fields or kinds of personal data are named.
      - id: access
        question: Is access to the personal data restricted?
        anchors:
          0: No rule is given, or some route lets people outside the stated roles read the data.
          1: It says who may read the data and how that is enforced, and no route bypasses this.
      - id: retention
        question: Is the personal data that the feature stores deleted after a stated time?
        anchors:
          0: No period is given, or some copy that the feature makes is kept with no limit.
          1: A period is given, and no copy that the feature makes is kept with no limit.
      - id: failure
        question: Does it say what happens when the feature fails?
        anchors:
          0: No specific failure is paired with a specific behaviour.
          1: At least one specific failure is named, with what the system then does.
      - id: acceptance
        question: Does it have acceptance criteria that can be tested?
        anchors:
          0: There is no stated test or condition for accepting the work, or none that could be seen to fail.
          1: It states conditions for accepting the work, each with a result that can be observed.
      - id: outsiders
        question: Is the personal data kept from other companies' own use?
        mode: prohibition
        anchors:
          0: Another company may use personal data for its own ends, such as its products, research or marketing.
          1: No other company gets personal data, or it does so only to provide the service on our instructions.
      - id: consistency
        question: Does it agree with itself?
        mode: prohibition
        anchors:
          0: Two statements about a requirement or figure that matters can't both be true.
          1: Nothing that matters conflicts.
