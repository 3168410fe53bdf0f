# Model-written.
format_version: 1
id: architecture-core
version: 1.0.0
title: Architecture core
description: >-
  What any design document owes its readers. Judge substance wherever it stands, not the presence of headings,
  and in proportion to the decision: a sentence can do for a small, reversible choice what takes pages for a
  large system. Give the highest level that is fully met.
artifact_types: [architecture, architecture_artifact, reference_architecture, design, design_doc, proposal, rfc, pep, standard]
scale: {min: 0, max: 4, na: true}
dimension_floor: 2
statuses:
  - {name: not_reviewable, outcome: fail, when: {gates_lack_evidence: true}}
  - {name: reject, outcome: fail, when: {gate_failed: critical}}
  - {name: rework_required, outcome: fail, when: {overall_below: 2.4, weak_dimensions: 2}}
  - {name: conditional_pass, outcome: conditional, when: {overall_below: 3.2, weak_dimensions: 1, gate_failed: major}}
  - {name: pass, outcome: pass}
dimensions:
  - id: intent
    name: Purpose and audience
    criteria:
      - id: purpose
        question: Can a reader tell what the document is for?
        gate: {severity: major, threshold: 2}
        anchors:
          "0": Neither a topic nor an aim can be found.
          "1": There is a topic, but no specific problem and nothing put forward to accept or use.
          "2": It states the problem or what it puts forward, but not both.
          "3": It states both, but not what will be different if it succeeds.
          "4": It states both, and a result by which success could be recognised.
        required_evidence: [The problem or need, What is put forward to accept or use, The result sought]
        guidance: >-
          An aim that would fit any project, such as "modernise the platform", is only a topic. The result
          need not be a number. Never N/A.
        anti_patterns: [Background that never arrives at a point]
        remedies: ["Open with the problem, the proposal and the result you expect."]
      - id: audience
        question: Does it identify the people it affects and answer what matters to them?
        anchors:
          "0": No reader or affected group is named or evident.
          "1": Only a catch-all, such as "the business", is named or evident.
          "2": Specific groups are named or evident, but not what is at stake for any of them.
          "3": It says what is at stake for some, but a directly affected group's concern is missing or unanswered.
          "4": It says what is at stake for each directly affected group, and answers it.
        required_evidence: [Who decides or is affected, What they gain or lose or must do]
        guidance: >-
          Groups mentioned in passing count ("library authors must recompile"), and a local decision may affect
          just one team. To withhold 4, name the neglected group. Never N/A.
        anti_patterns: [A list of job titles that the text never returns to]
        remedies: [Say what changes for each affected group.]
  - id: boundaries
    name: Boundaries
    criteria:
      - id: scope
        question: Can a reader tell what the design covers and where it stops?
        gate: {severity: critical, threshold: 2, status: not_reviewable}
        anchors:
          "0": The thing being designed or changed cannot be identified.
          "1": Only a broad area is given, or statements of what is covered cannot be reconciled.
          "2": The specific system, feature or choice is identifiable, but no edge of it is given.
          "3": At least one edge is given, but a closely related matter could be read as either in or out.
          "4": Its edges are given, and no closely related matter is left in doubt.
        required_evidence: [What is designed or changed, "An edge: an exclusion, a limit on where it applies, or a neighbour it touches"]
        guidance: >-
          If the text lets you say in one sentence what would be built or changed, give at least 2. To withhold 4,
          name the matter in doubt. Never N/A.
        anti_patterns: [Neighbouring systems described as if they were part of the work]
        remedies: ["Say what changes, what stays as it is and what is left for later."]
  - id: communication
    name: Views and explanations
    criteria:
      - id: explanation
        question: Do the explanations and views show what a reader needs to understand the design?
        anchors:
          "0": The design is not described.
          "1": Parts or technologies are named, with nothing on their roles or behaviour.
          "2": Roles or behaviour are described, but the main case cannot be followed from start to end.
          "3": The main case can be followed, but an aspect on which the decision depends is unexplained.
          "4": The main case can be followed, and each aspect on which the decision depends is explained.
        required_evidence: [The parts or rules and how they relate, The main case in use, "Deciding aspects, such as failure, deployment or edge cases"]
        guidance: >-
          Prose, code, grammar, tables and diagrams count alike; a simple choice may need only a few sentences.
          To withhold 4, name the aspect. Don't guess what an unreadable image shows. Never N/A.
        anti_patterns: [Boxes and arrows with no stated meaning, Detail on the easy part and none on the hard part]
        remedies: ["Walk through one real case, then the hardest one."]
  - id: reasoning
    name: From drivers to decisions
    criteria:
      - id: traceability
        question: Can the main choices be traced to the needs that drove them?
        gate: {severity: major, threshold: 2}
        anchors:
          "0": No need or reason is given.
          "1": Needs or generic reasons appear, but no main choice is tied to a specific need.
          "2": At least one main choice, but no more than half, is tied to a specific need.
          "3": Over half are tied, but a main choice lacks its reason or a stated need goes unanswered.
          "4": Every main choice is tied to a specific need, and every stated need is met or knowingly set aside.
        required_evidence: ["Goals, requirements or constraints", Passages that give one as the reason for a choice]
        guidance: >-
          A main choice is one that would be costly to reverse; there may be only one. A "because" in prose is a
          tie, while sharing a page is not. Never N/A.
        anti_patterns: ['"Best practice" as the whole reason', Requirements listed and never used]
        remedies: ["Beside each main choice, name the need it serves and how."]
  - id: coherence
    name: Internal consistency
    criteria:
      - id: consistency
        question: Do the document's statements, names, figures and examples agree with each other?
        read_whole: true
        anchors:
          "0": Contradictions leave no single design to follow, or no design is stated.
          "1": The design is recognisable, but two or more contradictions would change what is built.
          "2": Exactly one contradiction would change what is built.
          "3": Names, figures or references mismatch, but none would change what is built.
          "4": No contradiction or mismatch is found.
        required_evidence: [Passages that describe the same thing, Both sides of any conflict]
        guidance: >-
          Omissions, rejected options and labelled before-and-after states are not contradictions. For 4, cite
          passages that agree. Never N/A.
        anti_patterns: [An example that breaks the rule it illustrates, One component under several names]
        remedies: ["Keep one name and one value for each thing, and check examples and diagrams against the text."]
  - id: uncertainty
    name: Risks, assumptions and trade-offs
    criteria:
      - id: risks
        question: Does it face what the design costs, takes for granted and could get wrong?
        anchors:
          "0": No risk, assumption or drawback appears.
          "1": Only cautions that would fit any design appear.
          "2": Specific risks, assumptions or drawbacks are named, but none has a response.
          "3": Some have a response, but a serious one is unanswered or missing.
          "4": Specific ones are named, and each serious one has a response.
        required_evidence: ["Risks, assumptions or drawbacks of this design", The response to each]
        guidance: >-
          A response is a mitigation, a check, a fallback or acceptance with a reason. Serious means that it could
          overturn the decision; to withhold 4, name it from the document's own facts. Never N/A.
        anti_patterns: [Benefits with no price, '"Monitor closely" as the only response']
        remedies: ["Name what is most likely to make this the wrong choice, and what you will do about it."]
  - id: conformance
    name: Standards and obligations
    criteria:
      - id: obligations
        question: Does it show how the design honours the standards, policies and commitments that bind it?
        gate: {severity: critical, threshold: 2}
        anchors:
          "0": The design breaks a binding obligation without admitting it, or obligations plainly apply and none is acknowledged.
          "1": Compliance is claimed or promised, but no specific obligation is identified.
          "2": Specific obligations are identified, but none is linked to the design or to an exception.
          "3": Some are linked to the design or to an exception, but one that applies is unlinked or missing.
          "4": Each that applies is linked to the part of the design that meets it, or to a reasoned exception.
        required_evidence: ["The laws, standards, policies or compatibility promises that apply", How each is met or why it is not]
        guidance: >-
          N/A is right where no standard or obligation plausibly applies, as with many local technical choices.
          To give 0, name the obligation and the facts in the document that bring it into play; don't invent house rules.
        anti_patterns: ['"Meets all applicable standards"']
        remedies: [Name each obligation and what meets it., Declare any departure and who must accept it.]
  - id: follow-through
    name: Actionability
    criteria:
      - id: actionability
        question: Could the people who must act on it begin without guessing?
        anchors:
          "0": Nothing follows from it for anyone.
          "1": It gives a wish or a direction, but no concrete change, rule or task.
          "2": A concrete change, rule or task is given, but a question that blocks the start has no route to an answer.
          "3": Work can start, but a later step that it needs, such as migration or release, is unaddressed.
          "4": Work can start, and each later step that it needs is described or assigned.
        required_evidence: [What is to be built or done, "Transition steps, where needed", How open questions get settled]
        guidance: >-
          A precise specification or a rule that a team can apply is actionable without a project plan. For 2 or 3,
          name the question or step. N/A only for a purely descriptive document that asks nothing of anyone.
        anti_patterns: ['"To be decided" on the point that everything else depends on']
        remedies: ["State the next steps, and who or what will settle each open question."]
  - id: stewardship
    name: Ownership and upkeep
    criteria:
      - id: upkeep
        question: Can a later reader tell who answers for the document and whether it still holds?
        anchors:
          "0": It has none of the four items of required evidence.
          "1": It has one of the four.
          "2": It has two of the four.
          "3": It has three of the four.
          "4": It has all four.
        required_evidence:
          - A named author, owner or deciding group
          - A date or version
          - A status, such as draft, accepted or replaced
          - "A way to follow change: a history, a discussion link, a successor or a review rule"
        guidance: Front matter and headers count; unfilled template fields don't. Never N/A.
        anti_patterns: [An undated draft that reads as settled]
        remedies: ["Add an owner, a date, a status and where changes are recorded."]
