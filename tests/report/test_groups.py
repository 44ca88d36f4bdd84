"""The sample of a student's code that the class page shows for a fault."""

from dataclasses import replace

from grader.model.files import Source
from grader.report.groups import fault_of
from tests.report.samples import result_of, value_case


def test_the_sample_is_the_definition_that_runs():
    real = 'def\tf(x):\n    return """\nend"""'
    text = f'"""\ndef f(x):\n"""\ndef g(): pass\ndef f(x): pass\n{real}\nprint(1)\n'
    (task,) = result_of(value_case("1", "f('g')", "1", "2")).tasks
    assert fault_of(replace(task, file="a.py"), [Source("a.py", text)]).sample == real
