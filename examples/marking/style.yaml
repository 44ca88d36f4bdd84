# An assignment on which to try the marking desk:
#     grader mark examples/marking/style.yaml submissions/lists
format: 1
title: Triplets, with a mark for style
file: lists.py
reference: ../../reference/lists.py
limits: {seconds: 0.5}

tasks:
  - id: remove_triplets
    title: Remove the triplets
    description: Write `remove_triplets(a_list)`, which takes every three equal neighbours out of the list that it is given.
    marks: 3
    function: remove_triplets
    arguments: {a_list: in_place}
    cases:
      - call: remove_triplets([6, 6, 6, 7, 6, 6, 6, 6, 6])
        after: {a_list: [7, 6, 6]}
      - call: remove_triplets([1, 1, 1, 4, 4, 4, 1, 1, 1])
        after: {a_list: []}
      - call: remove_triplets([1, 1, 1, 2, 1, 2, 2])
        hidden: true

  - id: style
    title: Style
    description: Could a classmate read this code and change it?
    manual: true
    marks: 3
    rubric:
      - {id: repeats, marks: -0.5, text: The same code is repeated}
      - {id: names, marks: -1, text: Names don't say what they hold}
      - {id: nesting, marks: -0.5, text: The logic is nested too deeply}
      - {id: unfinished, marks: -3, text: There is too little code to judge}
