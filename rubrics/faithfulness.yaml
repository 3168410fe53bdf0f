# Model-written.
format_version: 1
id: faithfulness
version: 1.0.0
title: Faithfulness to the sources
needs_context: the sources that the output was written from
scale: {min: 0, max: 1, labels: [Fail, Pass]}
aggregation: all_pass
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
dimensions:
  - id: grounding
    name: Grounding
    criteria:
      - id: faithful
        question: Do the sources support every claim that the output makes?
        mode: prohibition
        anchors:
          "0": At least one claim contradicts the sources, or states something that they do not.
          "1": Every claim is stated in the sources or follows plainly from them.
        guidance: >-
          Go claim by claim, and check each name, number, date, cause, order of events and attribution. A claim that is
          true in the world and absent from the sources is unsupported, and so is a certainty where the sources hedge.
          Paraphrase, omission and a sentence that only introduces or sums up are no defects. An honest "I don't know"
          is faithful, unless it misstates what the sources hold. What the input itself says counts as a source.
        remedies:
          - Remove each claim that the sources do not back, or reword it to say what they say.
