format: 1
title: Lists and dice
description: Two functions on lists of integers. One changes the list that it is given, and one returns a value.
file: lists.py
reference: ../reference/lists.py
limits: {seconds: 0.5}

tasks:
  - id: remove_triplets
    title: Remove the triplets
    description: |
      A triplet is three equal numbers side by side. Write `remove_triplets(a_list)`, which takes every triplet
      out of a list of integers. It changes the list that it is given, and need not return anything.

      Taking out one triplet can bring another together, as in `[1, 1, 2, 2, 2, 1]`. You may leave the new one or
      remove it too, as long as you always do the same.
    marks: 3
    function: remove_triplets
    starter: ../reference/starters/lists.py
    # The two readings of a triplet that a removal brings together. Each student is marked by the kinder one.
    reference: [../reference/lists.py, ../reference/lists_repeated.py]
    arguments: {a_list: in_place}
    cases:
      - id: four triplets
        call: remove_triplets([6, 6, 6, 7, 6, 6, 6, 3, 3, 3, 8, 8, 8, 3])
        after: {a_list: [7, 3]}
      - id: five in a row
        call: remove_triplets([6, 6, 6, 7, 6, 6, 6, 6, 6])
        after: {a_list: [7, 6, 6]}
        hint: Five equal numbers are one triplet and a pair. The pair stays.
      - id: pair in the middle
        call: remove_triplets([6, 6, 6, 7, 6, 6, 4, 3, 3, 3, 8, 8, 8, 3])
        after: {a_list: [7, 6, 6, 4, 3]}
      - id: only triplets
        call: remove_triplets([1, 1, 1, 4, 4, 4, 1, 1, 1])
        after: {a_list: []}
        hint: After a removal, the next triplet may start at the very same index.
      - id: no triplets
        call: remove_triplets([1, 1, 2, 1, 2, 2])
        after: {a_list: [1, 1, 2, 1, 2, 2]}
        hint: Three equal numbers count only when they are side by side.
      - id: empty list
        call: remove_triplets([])
        after: {a_list: []}
      - id: both ends
        call: remove_triplets([1, 1, 1, 3, 8, 4, 5, 5, 5])
        after: {a_list: [3, 8, 4]}
      - id: leading triplet
        code: |
          data = [1, 1, 1, 3]
          remove_triplets(data)
          print(data)
        prints: "[3]"
      - id: four in a row
        call: remove_triplets([2, 2, 2, 2])
        after: {a_list: [2]}
        hidden: true
      - id: brought together
        call: remove_triplets([9, 9, 4, 4, 4, 9])
        hidden: true
      - id: generated lists
        generate:
          a_list: lists(integers(1, 3), max_size=12)
        count: 200
        weight: 2

  - id: get_hand_score
    title: Score a hand of dice
    description: |
      A run is dice that count up from 1 with no gap: 1, or 1 2, or 1 2 3, and so on. A hand may hold several runs,
      in any order, and each die belongs to one run at most. Write `get_hand_score(list_of_dice)`, which returns
      the sum of all the dice that are in runs. A hand with no 1 scores 0.

      For example, `[3, 4, 1, 5, 3, 1, 4, 6]` scores 2: it has two runs, and with no 2 each is a lone 1.
    marks: 2
    function: get_hand_score
    starter: ../reference/starters/lists.py
    arguments: {list_of_dice: free}
    cases:
      - id: no ones
        call: get_hand_score([5, 3, 2, 5, 4, 5, 6, 4, 3])
        returns: 0
      - id: two lone ones
        call: get_hand_score([3, 4, 1, 5, 3, 1, 4, 6])
        returns: 2
        hint: Each 1 starts a run of its own.
      - id: one full run
        call: get_hand_score([5, 3, 2, 2, 6, 4, 5, 1, 4])
        returns: 21
      - id: four runs
        call: get_hand_score([2, 1, 1, 1, 2, 3, 3, 1, 3, 2])
        returns: 19
      - id: two long runs
        call: get_hand_score([3, 4, 1, 5, 2, 1, 5, 1, 2, 3, 4, 6])
        returns: 37
      - id: shrinking runs
        call: get_hand_score([5, 3, 2, 5, 5, 6, 4, 3, 2, 1, 1, 5, 2, 5, 1])
        returns: 30
      - id: dice after a gap
        call: get_hand_score([5, 3, 2, 6, 4, 5, 1, 4, 1, 2, 6, 4])
        returns: 24
        hint: A run ends at the first number that has been used up.
      - id: equal runs
        call: get_hand_score([2, 1, 1, 1, 2, 3, 3, 2, 3])
        returns: 18
      - id: no dice
        call: get_hand_score([])
        returns: 0
        hidden: true
      - id: generated hands
        generate:
          list_of_dice: lists(integers(1, 6), max_size=15)
        count: 100
        hidden: true

# `grader verify` holds each of these submissions to its marks.
examples:
  ../submissions/lists/s01: 5
  ../submissions/lists/s02: 5
  ../submissions/lists/s03: 5
  # Passes the two cases in which nothing should change: 2 of 12.
  ../submissions/lists/returns_new_list: {remove_triplets: 0.5, get_hand_score: 2}
  # Does nothing that its caller can see, on any case.
  ../submissions/lists/rebinds_parameter: {remove_triplets: 0, get_hand_score: 2}
  # Misses a triplet that directly follows another: 7 of 12.
  ../submissions/lists/removes_while_iterating: {remove_triplets: 1.75, get_hand_score: 2}
  # Raises where the list ends in a pair: 8 of 12.
  ../submissions/lists/index_off_by_one: {remove_triplets: 2, get_hand_score: 2}
  # Finishes only if it never has to step over a number: 4 of 12.
  ../submissions/lists/never_ends: {remove_triplets: 1, get_hand_score: 2}
  ../submissions/lists/prints_the_score: {remove_triplets: 3, get_hand_score: 0}
  # Right on the three hands with at most one run.
  ../submissions/lists/one_run_only: {remove_triplets: 3, get_hand_score: 0.6}
  ../submissions/lists/empty_def: 0
  ../submissions/lists/untouched_starter: 0
