id: backed
version: 1.0.0
scale: {min: 0, max: 1}
aggregation: all_pass
doubtful_counts: true
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
dimensions:
  - id: answer
    criteria:
      - {id: backed, question: Do the sources back it?}
