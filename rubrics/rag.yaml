# Model-written.
format_version: 1
id: rag
version: 1.0.0
title: A retrieval-augmented answer
inherits: [faithfulness, correctness]
dimensions:
  - id: usefulness
    name: Usefulness
    criteria:
      - id: relevant
        question: Does the output answer what the input asks?
        mode: whole
        anchors:
          "0": It answers another question, evades this one though the sources can answer it, or is mostly beside the point.
          "1": It answers the question, or says plainly that the sources can't.
        guidance: Whether the answer is true is for the other criteria.
        remedies:
          - Answer the question that was asked, and cut the rest.
