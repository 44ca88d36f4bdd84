format: 1
title: The coin strip
description: |
  A board is a list of nine squares, each holding a coin, `'$'`, or nothing, `'-'`. Positions count from 1 to 9, so
  position 1 is at index 0. Coins only move to the left.

  Your first attempt is free. The second loses 10% of its mark, the third 20%, and so on. Your best attempt counts.
file: coins.py
reference: ../reference/coins.py
limits: {seconds: 0.5}
penalty_regime: 10, 20, ...

tasks:
  - id: validate_index
    title: Is there a coin?
    description: |
      Write `validate_index(coins_list, position_number)`, which returns `True` if the position is on the board and
      holds a coin, and `False` otherwise. It must pass every case to earn its marks.
    marks: 2
    all_or_nothing: true
    function: validate_index
    starter: &starter ../reference/starters/coins.py
    arguments: {coins_list: unchanged}
    cases:
      - id: coin and gap
        code: |
          data = ['-', '$', '-', '-', '$', '-', '$', '$', '-']
          print(validate_index(data, 2))
          print(validate_index(data, 3))
        prints: |
          True
          False
        hint: Position 2 is at index 1.
      - id: first square
        call: validate_index(['$', '-', '-', '$', '-', '$', '-', '$', '-'], 1)
        returns: True
      - id: last square
        call: validate_index(['-', '$', '-', '$', '-', '$', '-', '-', '$'], 9)
        returns: True
      - id: before the board
        call: validate_index(['-', '$', '-', '$', '-', '$', '-', '-', '$'], 0)
        returns: False
        hint: Index -1 is the last item of a list, but position 0 is not on the board.
      - id: past the board
        call: validate_index(['-', '$', '-', '$', '-', '$', '-', '-', '$'], 10)
        returns: False
      - id: generated boards
        generate:
          coins_list: lists(sampled_from('-$'), min_size=9, max_size=9)
          position_number: integers(-2, 11)
        count: 100

  - id: validate_move
    title: Is the move allowed?
    description: |
      Write `validate_move(coins_list, position_number, to_move)`. It returns `True` if the coin at that position can
      move `to_move` squares to the left without leaving the board, landing on a coin or passing one, and `False`
      otherwise. You may assume that there is a coin at the position, and that `to_move` is at least 1.
    marks: 4
    function: validate_move
    starter: *starter
    arguments: {coins_list: unchanged}
    cases:
      - id: clear and blocked
        code: |
          data = ['-', '$', '-', '-', '$', '-', '$', '$', '-']
          print(validate_move(data, 5, 2))
          print(validate_move(data, 7, 3))
        prints: |
          True
          False
        hint: Look at every square on the way, not only the last.
      - id: too far
        code: |
          data = ['-', '$', '-', '-', '$', '-', '$', '$', '-']
          print(validate_move(data, 5, 2))
          print(validate_move(data, 2, 5))
          print(validate_move(data, 5, 3))
        prints: |
          True
          False
          False
      - id: single steps
        code: |
          data = ['-', '$', '-', '-', '$', '-', '$', '$', '-']
          print(validate_move(data, 2, 1))
          print(validate_move(data, 7, 1))
        prints: |
          True
          True
      - id: onto a neighbour
        call: validate_move(['-', '$', '-', '-', '$', '-', '$', '$', '-'], 8, 1)
        returns: False
      - id: just off the board
        call: validate_move(['-', '$', '-', '-', '$', '-', '$', '$', '-'], 2, 2)
        returns: False
        hint: A negative index counts from the end of the list, so Python won't stop a coin from leaving the board.
      - id: over a coin
        call: validate_move(['-', '$', '-', '-', '$', '-', '-', '$', '$'], 5, 4)
        returns: False
        hidden: true
      - id: end to end
        call: validate_move(['-', '-', '-', '-', '-', '-', '-', '-', '$'], 9, 8)
        returns: True
        hidden: true
      - id: generated moves
        generate:
          coins_list: lists(sampled_from('--$'), min_size=9, max_size=9)
          position_number: integers(1, 9)
          to_move: integers(1, position_number + 1)
        where: validate_index(coins_list, position_number)
        count: 200

  - id: move_dollar_to_the_left
    title: Move the coin
    description: |
      Write `move_dollar_to_the_left(coins_list, position_number, to_move)`, which moves the coin at that position
      `to_move` squares to the left and leaves `'-'` where it was. It changes the list that it is given, and returns
      nothing. You may assume that the move is allowed.
    marks: 4
    function: move_dollar_to_the_left
    starter: *starter
    # The quiz's tests never look at the result, so returning the list as well gets a note, and passes every case.
    arguments: {coins_list: in_place}
    cases:
      - id: one square
        code: |
          data = ['-', '$', '-', '-', '$', '-', '$', '$', '-']
          move_dollar_to_the_left(data, 2, 1)
          print(data)
        prints: |
          ['$', '-', '-', '-', '$', '-', '$', '$', '-']
      - id: two squares
        code: |
          data = ['-', '$', '-', '-', '$', '-', '$', '$', '-']
          move_dollar_to_the_left(data, 5, 2)
          print(data)
        prints: |
          ['-', '$', '$', '-', '-', '-', '$', '$', '-']
      - id: from the last square
        call: move_dollar_to_the_left(['$', '-', '$', '$', '-', '-', '-', '-', '$'], 9, 3)
        after:
          coins_list: ['$', '-', '$', '$', '-', '$', '-', '-', '-']
        hint: Position 9 is at index 8.
      - id: to the first square
        call: move_dollar_to_the_left(['-', '-', '-', '-', '-', '$', '$', '$', '$'], 6, 5)
        hidden: true
      - id: generated moves
        generate:
          coins_list: lists(sampled_from('--$'), min_size=9, max_size=9)
          position_number: integers(2, 9)
          to_move: integers(1, position_number - 1)
        where: validate_index(coins_list, position_number) and validate_move(coins_list, position_number, to_move)
        count: 50
        hidden: true

# `grader verify` holds each of these submissions to its marks.
examples:
  ../submissions/coins/s01: 10
  ../submissions/coins/s02: 10
  ../submissions/coins/s03: 10
  # A whole game, which relies on nine squares.
  ../submissions/coins/s05: 10
  ../submissions/coins/returns_the_list_too: 10
  # In a class, s04 gets the better of 6 and 90% of 10.
  ../submissions/coins/s04/attempt1: 6
  ../submissions/coins/s04/attempt2: 10
  ../submissions/coins/counts_from_zero: {validate_index: 0, validate_move: 4, move_dollar_to_the_left: 4}
  ../submissions/coins/misses_the_last_square: {validate_index: 0, validate_move: 4, move_dollar_to_the_left: 4}
  # Fails the two written cases that pass a coin, and the generated moves: 5 of 8.
  ../submissions/coins/jumps_over_coins: {validate_index: 2, validate_move: 2.5, move_dollar_to_the_left: 4}
  # Fails "just off the board" and the generated moves: 6 of 8.
  ../submissions/coins/falls_off_the_board: {validate_index: 2, validate_move: 3, move_dollar_to_the_left: 4}
  # Passes the three cases whose only answer is False.
  ../submissions/coins/forgets_return: {validate_index: 2, validate_move: 1.5, move_dollar_to_the_left: 4}
  ../submissions/coins/missing_parameter: {validate_index: 2, validate_move: 0, move_dollar_to_the_left: 4}
  ../submissions/coins/moves_a_copy: {validate_index: 2, validate_move: 4, move_dollar_to_the_left: 0}
  ../submissions/coins/python2_print: 0
