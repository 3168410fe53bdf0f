# Imported from table.csv (table).
# It scores only with a person's approval, which any edit voids: jurat rubric approve FILE --by NAME
format_version: 1
id: approved
version: 0.1.0
human_reviewed: true
approval:
  by: Ada
  date: '2027-01-04'
  hash: 7606557a540a78f8ab8522d5b933834d8bc1fd5fed7bbb07c69146977c7d7041
lacks:
- 'direction: none is given. Higher is better unless you add `higher_is_worse` to scale.'
scale:
  min: 0
  max: 1
statuses:
- name: FAIL
  outcome: fail
  when:
    overall_below: 1
- name: PASS
  outcome: pass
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
