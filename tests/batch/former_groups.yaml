# A course of small assignments. `ids` are those that the last release before groups went by cause gave, with
# `grader grade`, to each student's failing tasks in order. They are in instructors' files, so never change one.
total:
  spec: |
    limits: {seconds: 0.2}
    tasks: [{function: total, cases: [{call: "total([2, 3, 4])"}, {call: "total([])"}]}]
  reference: "def total(numbers): return sum(numbers)"
  students:
    adds_to_list: "def total(numbers):\n    seen = []\n    for n in numbers:\n        seen += n"
    loops_over_length: "def total(numbers):\n    for i in len(numbers):\n        pass"
    loops_over_size: "def total(numbers):\n    size = len(numbers)\n    for i in size:\n        pass"
    length_of_number: "def total(numbers):\n    return len(numbers[0])"
    no_return: "def total(numbers):\n    answer = sum(numbers)"
    no_return_if_empty: "def total(numbers):\n    if numbers:\n        return sum(numbers)"
    prints: "def total(numbers):\n    print(sum(numbers))"
    below_return: "def total(numbers):\n    return\n    return sum(numbers)"
    second_def: "def total(numbers):\n    return sum(numbers)\ndef total(numbers):\n    pass"
    hides_sum: "def total(numbers):\n    sum = sum(numbers)\n    return sum"
    uses_global: "data = [2, 3, 4]\ndef total(numbers):\n    return sum(data)"
    misspelt: "def total(numbers):\n    return sum(numbrs)"
    no_import: "def total(numbers):\n    return math.prod(numbers)"
    skips_first: "def total(numbers):\n    return sum(numbers[1:])"
    else_if: "def total(numbers):\n    if numbers:\n        pass\n    else if 1:\n        pass"
    increment: "def total(numbers):\n    n++"
    misnamed: "def Total(numbers):\n    return sum(numbers)"
  ids:
    adds_to_list: [g-60187ca4]
    below_return: [g-71eab146]
    else_if: [g-26ca3e01]
    hides_sum: [g-78e84d30]
    increment: [g-26ca3e01]
    length_of_number: [g-60187ca4]
    loops_over_length: [g-60187ca4]
    loops_over_size: [g-60187ca4]
    misnamed: [g-b9154134]
    misspelt: [g-ed09ba19]
    no_import: [g-ed09ba19]
    no_return: [g-71eab146]
    no_return_if_empty: [g-599d5c65]
    prints: [g-98ee4726]
    second_def: [g-988f890f]
    skips_first: [g-bb6cba12]
    uses_global: [g-f1309c14]
rules:
  spec: |
    tasks:
      - {id: a, function: f, rules: {forbid: [sorted, for, import heapq, .sort]}, cases: [{call: "f([2, 1])"}]}
      - {id: b, function: f, rules: {require: [{any: [min, loop, while, recursion, comprehension, global]}]}, cases: [{call: "f([2, 1])"}]}
      - {id: c, function: f, rules: {forbid: [sorted], require: [max], scope: function}, cases: [{call: "f([2, 1])"}]}
      - {id: d, function: f, rules: {fixed: given.txt}, cases: [{call: "f([2, 1])"}]}
  reference: "TITLE = 'line 1 of 2'\ndef g():\n    pass\ndef f(a): return [min(a), max(a)]"
  files: {given.txt: "TITLE = 'line 1 of 2'\ndef g():\n    pass\n"}
  students:
    sorts: "def f(a):\n    return sorted(a)"
    another_name: "TITLE = 'line 1 of 2'\nf = sorted"
    heap: "def g():\n    pass\nTITLE = 'line 1 of 2'\ndef f(a):\n    import heapq\n    return heapq.nsmallest(2, a)"
    own_min: "def min(a): return 1\ndef f(a):\n    a.sort()\n    return [min(a), 2]"
    loops: "def f(a):\n    for n in a:\n        return [1, 2]"
  ids:
    another_name: [g-6b99e9db, g-29c69655, g-d6909184, g-d476d723]
    heap: [g-f94480b4, g-29c69655, g-a26da4b1, g-41ac1c0d]
    loops: [g-1740a9a1, g-a26da4b1, g-92b17c0b]
    own_min: [g-98ef472e, g-0d655c82, g-a26da4b1, g-92b17c0b]
    sorts: [g-f4e9b32e, g-29c69655, g-d6909184, g-92b17c0b]
generated:
  spec: |
    tasks:
      - function: f
        cases:
          - generate: {a: "lists(integers(11, 99), min_size=2, max_size=6)"}
            count: 3
          - call: f([1, 2])
  reference: "def f(a): return sum(a)"
  files:
    sums.inputs.json: |
      {"format": 1, "cases": [{"task": "f", "id": "", "call": "", "hidden": false,
       "generate": ["a: lists(integers(11, 99), min_size=2, max_size=6)"], "where": "", "count": 3,
       "inputs": ["([53, 53, 34, 62],)", "([91, 78, 99, 92, 78, 91],)", "([39, 57, 24, 43],)"], "spare": ["([11, 11],)"]}]}
  students:
    skips_first: "def f(a):\n    return sum(a[1:])"
  ids:
    skips_first: [g-68b628e5]
programs:
  spec: |
    tasks:
      - {id: ask, cases: [{input: ["4"], compare: {text: contains, prompts: ignored}}]}
      - {id: name, cases: [{code: "print(SIZE)"}]}
      - {id: style, lint: {select: [E225]}}
  reference: "SIZE = 2\nif __name__ == '__main__':\n    print(2 * int(input('Number? ')))"
  students:
    repeats_text: "SIZE=1 // 0\nif __name__ == '__main__':\n    print(2 * input('Number? '))"
    squares: "SIZE = 2\nif __name__ == '__main__':\n    print(int(input('Number? ')) ** 2)"
    empty: "# To do"
  ids:
    empty: [g-0b645765, g-d4f7ca46, g-e0247b4b]
    repeats_text: [g-9c5e776d, g-daec3a70, g-963f932b]
    squares: [g-0b645765]
