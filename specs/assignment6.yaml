format: 1
title: Little functions and straights
description: |
  Hand in four files, a6p1name.py to a6p4name.py, with your own name in place of "name".

  Problem 1 is a program that lacks four functions. Problems 2 to 4 each ask for `isStraight(hand)`, by three
  different methods. A hand is a list of one or more cards, numbered 0 to 51. A card's face value is
  `card % 13 + 1`, so an ace is 1 and a king is 13. A hand is a straight if its face values can be put in an order
  that goes up by one each time. Suits don't matter. `isStraight` returns `True` or `False`, and leaves the hand as
  it was.

  Each of the three problems must follow its own method. Breaking a problem's "Use" or "Don't use" rules costs 2
  marks. A fifth of its marks are for the example that uses `method_watch`, which sees whether your function builds
  a test list. Only Problem 3 does. So one solution can't earn full marks for two problems.
file: a6p1*.py
reference: ../reference/a6p1.py
limits: {seconds: 0.5}

tasks:
  - id: line
    title: "Problem 1: line"
    description: |
      Write `line(length, character)`, which prints one line made of that many copies of the character. Whatever is
      printed next starts on the line below.
    marks: 1
    function: line
    starter: &practice ../reference/starters/a6p1name.py
    cases:
      # The usual comparison forgives a last line that is never ended. So this case is exact, and the others print twice.
      - id: one line
        call: line(60, '=')
        compare: {text: exact}
        prints: |
          ============================================================
        hint: The given code doesn't print what line returns, so line must do the printing, and end its line.
      - id: two lines
        code: |
          line(60, '-')
          line(3, '*')
        prints: |
          ------------------------------------------------------------
          ***
        hint: Whatever is printed next must start on the line below.
      - id: shortest lines
        code: |
          line(1, '+')
          line(2, '#')
        hidden: true

  - id: ndigits
    title: "Problem 1: ndigits"
    description: Write `ndigits(number)`, which returns how many digits an integer has. 0 has one digit.
    marks: 2
    function: ndigits
    starter: *practice
    cases:
      - call: ndigits(78931)
        returns: 5
      - call: ndigits(-122)
        returns: 3
        hint: A minus sign is not a digit.
      - call: ndigits(0)
        returns: 1
      - call: ndigits(1000)
        returns: 4
        hidden: true
      - id: generated numbers
        generate:
          number: integers(-1000000, 1000000)
        count: 50

  - id: even_or_odd
    title: "Problem 1: even_or_odd"
    description: Write `even_or_odd(number)`, which returns the string `'even'` or `'odd'`. 0 is even.
    marks: 1
    function: even_or_odd
    starter: *practice
    cases:
      - call: even_or_odd(78931)
        returns: 'odd'
      - call: even_or_odd(-122)
        returns: 'even'
      - call: even_or_odd(0)
        returns: 'even'
      - call: even_or_odd(-7)
        returns: 'odd'
        hidden: true
      - id: generated numbers
        generate:
          number: integers(-1000, 1000)
        count: 30

  - id: ispos
    title: "Problem 1: ispos"
    description: Write `ispos(number)`, which returns `True` for a positive integer and `False` for any other.
    marks: 1
    function: ispos
    starter: *practice
    cases:
      - call: ispos(78931)
        returns: True
      - call: ispos(-122)
        returns: False
      - call: ispos(0)
        returns: False
        hint: 0 is neither positive nor negative.
      - call: ispos(1)
        returns: True
        hidden: true
      - call: ispos(-1)
        returns: False
        hidden: true

  - id: practice
    title: "Problem 1: the whole program"
    description: |
      With your four functions above it, the given program describes the integer that is typed in. Make your
      functions fit the given code: changing that code costs this task's marks.
    marks: 3
    starter: *practice
    rules:
      fixed: ../reference/a6p1_given.txt
    cases:
      # The handout's sample runs lack the comma before "and" and "but". Its given code prints one.
      - id: positive
        input: [78931]
        prints: |
          ============================================================
          Function practice
          ------------------------------------------------------------
          Give me an integer value: 78931
          Your number contains 5 digits, is odd, and is positive.
          ------------------------------------------------------------
      - id: negative
        input: [-122]
        prints: |
          ============================================================
          Function practice
          ------------------------------------------------------------
          Give me an integer value: -122
          Your number contains 3 digits, is even, but is not positive.
          ------------------------------------------------------------
      - id: no sign
        input: [0]
        hidden: true

  - id: straight_by_neighbours
    title: "Problem 2: compare neighbours"
    description: |
      Make a new list of the face values and sort it. Then use a loop to see whether each value is one more than
      the value before it.
    marks: 4
    file: a6p2*.py
    reference: ../reference/a6p2.py
    starter: ../reference/starters/a6p2name.py
    function: isStraight
    arguments: {hand: unchanged}
    files: &watcher [../reference/method_watch.py]
    setup: &watch import method_watch
    rules:
      require: [{any: [sorted, .sort]}, {any: [loop, comprehension]}]
      forbid: [.count]
      cost: 2
    cases: &hands
      - id: in order
        call: isStraight([1, 2, 3, 4, 5])
        returns: True
      - id: backwards
        call: isStraight([5, 4, 3, 2, 1])
        returns: True
      - id: four suits
        call: isStraight([14, 0, 28, 42, 4])
        returns: True
        hint: Compare face values, not card numbers. Card 14 is a two, as card 1 is.
      - id: six cards
        call: isStraight([1, 2, 3, 4, 5, 6])
        returns: True
        hint: A hand need not have five cards.
      - id: one card
        call: isStraight([5])
        returns: True
      - id: a pair and a gap
        call: isStraight([1, 2, 2, 4, 5])
        returns: False
      - id: two pairs
        call: isStraight([1, 2, 2, 5, 5])
        returns: False
      - id: every other card
        call: isStraight([1, 3, 5, 7, 9])
        returns: False
      - id: three to seven
        call: isStraight([2, 3, 4, 5, 6])
        returns: True
      - id: three to seven shuffled
        call: isStraight([5, 3, 6, 2, 4])
        returns: True
      - id: no six
        call: isStraight([2, 3, 4, 6, 7])
        returns: False
      - id: two fives
        call: isStraight([3, 4, 5, 17, 6])
        returns: False
      - id: two to six in mixed suits
        call: isStraight([1, 15, 3, 43, 31])
        returns: True
      - id: right span with repeats
        call: isStraight([2, 15, 4, 6, 19])
        returns: False
        hint: The lowest and highest values are the right distance apart, but some values come twice.
      # `.count` sets Problem 4 apart, and this case Problem 3. Each problem's reference gives its answer.
      - id: the method
        call: |
          method_watch.watch(lambda: isStraight([10, 5, 12, 7, 11]), lowest=6)
        weight: 5
        hint: >-
          Each problem has its own method. Only Problem 3 builds a test list, which for this hand is
          [6, 7, 8, 9, 10], and compares the face values with it.
      - id: king high
        call: isStraight([8, 9, 10, 11, 12])
        returns: True
        hidden: true
      - id: ace is low
        call: isStraight([9, 10, 11, 12, 0])
        returns: False
        hidden: true
      - id: no wrapping round
        call: isStraight([11, 12, 13, 14, 15])
        returns: False
        hidden: true
      - id: only a pair
        call: isStraight([7, 20])
        returns: False
        hidden: true
      # Few hands from a whole deck are straights, so these are dealt from the aces to the fives.
      - id: generated low hands
        generate:
          hand: lists(sampled_from([card for card in range(52) if card % 13 < 5]), min_size=1, max_size=5, unique=True)
        count: 100
      - id: generated hands
        generate:
          hand: lists(integers(0, 51), min_size=1, max_size=7, unique=True)
        count: 100
        hidden: true

  - id: straight_by_range
    title: "Problem 3: compare with a range"
    description: |
      Make a new list of the face values and sort it. Use `range` to build a test list: the values that a straight of
      that length would have, starting from the lowest value. Then compare the two lists.
    marks: 4
    file: a6p3*.py
    reference: ../reference/a6p3.py
    starter: ../reference/starters/a6p3name.py
    function: isStraight
    arguments: {hand: unchanged}
    files: *watcher
    setup: *watch
    rules:
      require: [{any: [sorted, .sort]}, range]
      forbid: [.count]
      cost: 2
    cases: *hands

  - id: straight_by_counting
    title: "Problem 4: span and count"
    description: |
      Make a new list of the face values. There is no need to sort it. In a straight, `max` minus `min` is one less
      than the number of cards, and `.count` finds each value exactly once.
    marks: 4
    file: a6p4*.py
    reference: ../reference/a6p4.py
    starter: ../reference/starters/a6p4name.py
    function: isStraight
    arguments: {hand: unchanged}
    files: *watcher
    setup: *watch
    rules:
      require: [min, max, .count]
      cost: 2
    cases: *hands

# `grader verify` holds each of these submissions to its marks.
examples:
  ../submissions/assignment6/s01: 20
  ../submissions/assignment6/s02: 20
  ../submissions/assignment6/s03: 20
  # Fails -122 and the generated numbers in ndigits (0.8), and -122 in the program (1).
  ../submissions/assignment6/counts_minus_sign: 18.2
  # Each of these two loses line (1) and the program (3).
  ../submissions/assignment6/returns_the_line: 16
  ../submissions/assignment6/never_ends_the_line: 16
  # The program's output is right, but it breaks the rule (3).
  ../submissions/assignment6/edits_given_code: 17
  # Loses all of Problem 1 (8).
  ../submissions/assignment6/curly_quotes: 12
  # Each of these three loses one isStraight (4).
  ../submissions/assignment6/changes_the_hand: 16
  ../submissions/assignment6/returns_strings: 16
  ../submissions/assignment6/misspelt_name: 16
  # Fails three written and both generated cases in each isStraight (0.8 each).
  ../submissions/assignment6/ignores_face_values: 17.6
  # Right answers in Problem 4, without .count (2).
  ../submissions/assignment6/another_method: 18
  # One file for Problems 2 and 3 fails "the method" in the problem that it doesn't follow (0.8).
  ../submissions/assignment6/problem_2_twice: 19.2
  ../submissions/assignment6/problem_3_twice: 19.2
