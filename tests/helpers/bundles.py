"""A small assignment in which everything that students must not get says SECRET, and ways to run commands on it."""

SPEC = """
format: 1
title: Sums and Ünïcode 学生
description: Two small functions.
file: sums.py
reference: SECRET_folder/SECRET_reference.py
limits: {seconds: 0.2}
tasks:
  - id: double
    marks: 4
    function: double
    rules: {forbid: [eval]}
    cases:
      - {id: two, call: double(2), returns: 4}
      - {id: five, call: double(5), hint: Add it to itself.}
      - {id: negative, call: double(-1), raises: ValueError}
      - {id: text, call: 'double("SECRET_input")', hint: SECRET_hint, hidden: true}
  - id: total
    marks: 2
    function: total
    arguments: {numbers: unchanged}
    cases:
      - id: two
        call: total([1, 2])
      - id: many
        generate:
          numbers: lists(integers(0, SECRET_bound), max_size=4)
        where: len(numbers) < SECRET_bound
        count: 10
"""
REFERENCE = """
SECRET_bound = 9


def SECRET_refuse():
    raise ValueError("negative")


def double(value):
    "SECRET_docstring"
    if value == -1:
        SECRET_refuse()
    return value + value


def total(numbers):
    return sum(SECRET_each for SECRET_each in numbers)


SECRET_driver = input()
"""
RIGHT = """
def double(value):
    if value == -1:
        raise ValueError("negative")
    return value * 2


def total(numbers):
    return sum(numbers)
""".lstrip()
WRONG = RIGHT.replace("value * 2", "value * value")
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_COMPILE": "0"}
"""The wheel is really installed, but its dependencies are those that the tests already have."""
