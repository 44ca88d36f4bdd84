# bundle.json was exported from this spec, and must open in every later release. Never export it again once format 1
# has been released: give a new format a folder of its own.
format: 1
title: Format 1
file: work.py
reference: solution.py
tasks:
  - id: drop_zeros
    marks: 2
    function: drop_zeros
    arguments: {numbers: in_place}
    rules: {forbid: [filter]}
    cases:
      - {call: "drop_zeros([0, 1])", after: {numbers: [1]}}
      - {call: "drop_zeros([0, 0])", hidden: true}
      - generate: {numbers: "lists(integers(0, 2), max_size=3)"}
        count: 4
        weight: 2
  - id: describe
    marks: 3
    function: describe
    setup: LARGE = 2**70
    compare: {tolerance: 0.01}
    cases:
      - call: describe(LARGE)
      - {code: "describe(1)\nfound = describe(-1)", raises: ValueError}
      - code: print(describe(3)["third"])
  - id: program
    marks: 1
    files: [greeting.txt]
    cases:
      - input: [Ünï]
