# Imported from table.csv (table).
# It scores only with a person's approval, which any edit voids: jurat rubric approve FILE --by NAME
format_version: 1
id: draft
version: 0.1.0
human_reviewed: false
lacks:
- 'statuses: no pass mark is given, so the rubric gives scores and no verdict.'
- 'direction: none is given. Higher is better unless you add `higher_is_worse` to scale.'
scale:
  min: 0
  max: 1
dimensions:
- id: criteria
  criteria:
  - id: names-an-owner
    question: Names an owner
    anchors:
      '0': No one
      '1': A person
    weight: 2
  - id: has-a-date
    question: Has a date
    anchors:
      '0': None
      '1': A day
    weight: 1
