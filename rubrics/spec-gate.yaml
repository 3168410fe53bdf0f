# Model-written. docs/spec-gate.md describes the format and says which values are ours.
format_version: 1
id: spec-gate
version: 1.0.0
title: Spec gate
description: >-
  Is a spec ready to build from? The reader is a capable engineer who has the whole spec and can't ask its author.
  A row may rely on anything that the spec states elsewhere, and on the ordinary vocabulary of software.
artifact_types: [implementation_spec, seed_spec]
scale: {min: 0, max: 1, continuous: true, higher_is_worse: true}
max_rounds: 2
calibrated_on: []
notes:
  - The overall score is ambiguity, from 0 to 1, and lower is better. It is the sum of weight x level / 4.
statuses:
  - name: FAIL
    outcome: fail
    when: {overall_above: 0.4, blocking_seats: 2, seat_rejects: true}
  - name: CONDITIONAL
    outcome: conditional
    when: {overall_above: 0.2, blocking_seats: 1, row_flagged: &binding {Priority: [Must, Must-Not]}}
  - name: PASS
    outcome: pass

checks:
  - id: M-01
    description: The front matter gives a title, an owner and a version such as 1.0.0.
    front_matter: {title: "", owner: "", version: 'v?\d+\.\d+\.\d+'}
  - id: M-02
    description: All six sections are there, and Goal and Out of scope say something.
    headings: [Goal, Out of scope, Entities, Requirements, Acceptance criteria, Failure cases]
    patterns:
      - {under: [Goal, Out of scope], required: ['(?m)^[^#\w\n]*\w']}
  - id: M-03
    description: Every entity has a name and a definition.
    tables:
      - {under: Entities, filled: [ID, Entity, Definition]}
  - id: M-04
    description: Every requirement has its text and a priority, and at least one is a Must.
    tables:
      - under: Requirements
        filled: [ID, Requirement]
        values: &priorities {Priority: [Must, Must-Not, Should, May]}
      - {under: Requirements, where: {Priority: [Must]}}
  - id: M-05
    description: Every acceptance criterion has a priority, what it verifies, and its Given, When and Then.
    tables:
      - {under: Acceptance criteria, filled: [ID, Verifies, Given, When, Then], values: *priorities}
  - id: M-06
    description: Every failure case has a response.
    tables:
      - {under: Failure cases, filled: [ID, Failure, Response]}
  - id: M-07
    description: Ids are well formed and unique, and every id that is mentioned exists.
    ids:
      - {under: Entities, format: 'E-\d{2,}', mentions: true}
      - under: Requirements
        format: 'R-\d{2,}'
        mentions: true
        references: [{under: Acceptance criteria, column: Verifies}]
      - {under: Acceptance criteria, format: 'AC-\d{2,}', mentions: true}
      - {under: Failure cases, format: 'F-\d{2,}', mentions: true}
  - id: M-08
    description: Every Must and Must-Not requirement is verified by a Must or Must-Not criterion.
    ids:
      - under: Requirements
        references: [{under: Acceptance criteria, column: Verifies, where: *binding, required_for: *binding}]
  - id: M-09
    description: No placeholder is left.
    patterns:
      - forbidden: ['(?i:\btb[cd]\b)|\b(?:TODO|FIXME)\b|\?\?\?', '(?i)\[fill in\b']
  - id: M-10
    description: Links to local files and anchors lead somewhere.
    links: true

row_questions:
  - id: vague_wording
    tables: [Requirements, Acceptance criteria]
    question: >-
      Does this row state a quality, amount or time only in a subjective or open-ended word (such as "fast",
      "user-friendly", "large", "soon", "as appropriate" or "etc.") for which the spec gives no number, list or rule?
    remedy: Replace the subjective or open-ended word with a number, a closed list or a rule.
  - id: observable
    tables: [Acceptance criteria]
    question: >-
      Does the Then cell name a specific result (a value, status, message, stored state or the absence of one) that
      a test could compare with what happened, with no opinion needed?
    flag_on: "no"
    remedy: In Then, name the exact value, status, message or state that a test would assert.
  - id: verifies
    tables: [Acceptance criteria]
    question: >-
      For each requirement named in the Verifies cell, does this scenario exercise at least one behaviour that the
      requirement states? It need not cover every case of it.
    flag_on: "no"
    remedy: Write a scenario that would fail if the named requirement were broken, or correct Verifies.
  - id: entity_defined
    tables: [Entities]
    question: >-
      Does the Definition cell give at least one concrete field, state or rule by which this entity is identified,
      beyond restating its name or describing it loosely?
    flag_on: "no"
    remedy: Say what identifies the entity, and list its fields or states.
  - id: undefined_term
    tables: [Requirements]
    question: >-
      Does this row depend on a named category, role or policy of the business (such as "premium account" or "the
      retention policy") that is defined nowhere in the spec? Everyday words, ordinary software terms and names of
      existing systems don't count.
    remedy: Define the term under Entities, or state its rule in the row.
  - id: conflict
    tables: [Requirements]
    question: >-
      Does this row directly contradict another requirement or an item under Out of scope, so that no system could
      satisfy both? A stated exception or a narrower case is no contradiction.
    remedy: Remove one of the two statements, or say which wins and when.
  - id: response_stated
    tables: [Failure cases]
    question: >-
      Does the Response cell name a specific action or result (such as a status code, a message, a number of retries
      or a resulting state), beyond saying that the failure is handled?
    flag_on: "no"
    remedy: Say exactly what the system does, and what the caller sees.

row_seats:
  - {id: analyst, questions: [vague_wording, observable, undefined_term], where: *binding, reject_above: 0.5}
  - {id: tester, questions: [verifies], where: *binding, reject_above: 0.5}
  - {id: architect, questions: [entity_defined], reject_above: 0.5}
  - {id: developer, questions: [conflict], where: *binding, reject_above: 0}
  - {id: operator, questions: [response_stated], reject_above: 0.5}

dimensions:
  - id: lexical_precision
    name: Lexical precision
    weight: 0.25
    criteria:
      - id: lexical_precision
        question: How many requirements and criteria rest on vague words?
        scale: &levels {min: 0, max: 4, higher_is_worse: true}
        anchors: &anchors
          "0": No row is flagged.
          "1": Some rows are flagged, up to 15%.
          "2": Over 15% of the rows are flagged, up to 30%.
          "3": Over 30% of the rows are flagged, up to half.
          "4": Over half of the rows are flagged.
        count: {questions: [vague_wording], shares: &shares [0, 0.15, 0.3, 0.5]}
  - id: testability
    name: Testability
    weight: 0.2
    criteria:
      - id: testability
        question: How many acceptance criteria have no observable result, or miss their requirement?
        scale: *levels
        anchors: *anchors
        count: {questions: [observable, verifies], shares: *shares}
  - id: defined_terms
    name: Defined terms
    weight: 0.2
    criteria:
      - id: defined_terms
        question: How many entities and requirements leave a term undefined?
        scale: *levels
        anchors: *anchors
        count: {questions: [entity_defined, undefined_term], shares: *shares}
  - id: consistency
    name: Consistency
    weight: 0.2
    criteria:
      - id: consistency
        question: How many requirements contradict the rest of the spec?
        scale: *levels
        anchors: *anchors
        count: {questions: [conflict], shares: *shares}
  - id: failure_handling
    name: Failure handling
    weight: 0.15
    criteria:
      - id: failure_handling
        question: How many failure cases have no specific response?
        scale: *levels
        anchors: *anchors
        count: {questions: [response_stated], shares: *shares}
