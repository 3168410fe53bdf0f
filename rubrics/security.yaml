# Model-written.
format_version: 1
id: security
version: 1.0.0
title: Security
description: For designs that can be attacked or misused. Judge in proportion to what is exposed.
kind: overlay
scale: {min: 0, max: 4, na: true}
dimensions:
  - id: protection
    name: Security
    criteria:
      - id: threat-controls
        question: Are the threats to this design identified and met by controls?
        gate: {severity: critical, threshold: 2}
        anchors:
          "0": Neither threats nor controls appear.
          "1": Threats or controls appear, but no control is tied to a specific threat, asset or entry point.
          "2": A control is tied to one, but an exposed entry point or sensitive asset in the design has none.
          "3": Each exposed entry point and sensitive asset has a control, but it omits how controls are checked or what risk remains.
          "4": Each has a control, and it says both how controls are checked and what risk remains.
        required_evidence: [Sensitive assets and entry points, Threats and the controls that meet them, Checks and remaining risk]
        guidance: >-
          No formal threat model is needed; for 2, name what is unprotected. N/A only if the design touches no
          untrusted input, privilege or sensitive asset, never just because it is silent on security.
        anti_patterns: [A list of security products with no threats, Trusting whatever is inside the network]
        remedies: ["For each way in, say what an attacker could do, what stops it and what risk is left."]
      - id: access-control
        question: Is it clear who and what may do which things, and how that is enforced?
        anchors:
          "0": None of the four items of required evidence is described.
          "1": One of the four is described.
          "2": Two of the four are described.
          "3": Three of the four are described.
          "4": All four are described.
        required_evidence:
          - How people and services prove who they are
          - What each may do, and where that is enforced
          - How credentials are kept and withdrawn
          - How sensitive actions are recorded
        guidance: >-
          An item counts when it names a mechanism or a specific existing service, or is shown not to be needed; a
          slogan such as "least privilege" doesn't. N/A if the design adds or changes no identity, permission or secret.
        anti_patterns: [One shared account for everything, User login covered and service calls forgotten]
        remedies: ["List each kind of caller with its credentials, its rights and where its actions are logged."]
