"""A spec of one task, and references that several test files use."""

import textwrap

DROP = "def drop(items):\n    del items[0]\n"


def spec(*cases, **task):
    if "arguments" in task or "result" in task:
        task.setdefault("function", cases[0].removeprefix("call: ").partition("(")[0])
    keys = "".join(f"    {name}: {value}\n" for name, value in task.items())
    listed = "".join(
        "      - " + textwrap.indent(textwrap.dedent(case).strip(), " " * 8).lstrip() + "\n" for case in cases
    )
    return f"limits: {{seconds: 0.2}}\ntasks:\n  - id: t\n    marks: 1\n{keys}    cases:\n{listed}"


LINKED = """
class Node:
    def __init__(self, value, next=None):
        self.value, self.next, self._seen = value, next, False
def build(n):
    head = None
    for value in range(n):
        head = Node(value, head)
    return head
"""
