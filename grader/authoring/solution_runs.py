"""Trying a solution out in the sandbox, on guessed arguments and typed lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from random import Random

from grader.authoring.shapes import Bounds, InputShape, sample
from grader.authoring.solution import Parameter, Solution
from grader.formats.literals import write_literal
from grader.inputs.neighbours import arguments_of
from grader.model.observation import Ending, Outcome
from grader.model.spec import Case, CaseKind, Limits, Stated
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Mode, Program, Step

_LIMITS = Limits(seconds=0.1, wall_seconds=2)
# How Python prints an object that has no `repr` of its own. It differs from run to run.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+>")
_MOST_GUESSES = 60
_MOST_OVERRUNS = 12
MODEST = Bounds(1, 9, 1)
_TYPED = (
    ("7", "3", "5", "2", "4", "6"),
    ("2", "10", "1", "8", "3", "9"),
    ("-4", "5", "-1", "2", "-3", "1"),
    ("0", "1", "0", "2", "0", "3"),
    ("word", "12", "3", "4", "5", "6"),
)
_MODES = {CaseKind.CALL: Mode.CALL, CaseKind.CODE: Mode.CODE, CaseKind.PROGRAM: Mode.PROGRAM}


class SolutionRunner:
    """Runs cases on the solution. After many overruns it stops, so that a solution that hangs costs little."""

    def __init__(self, solution: Solution, sandbox: Sandbox, name: str) -> None:
        self.solution, self.name = solution, name
        self._sandbox = sandbox
        self._overruns = 0

    def run(self, cases: Sequence[Case]) -> list[Outcome]:
        if self._overruns >= _MOST_OVERRUNS:
            return [Outcome(Ending.TIMEOUT)] * len(cases)
        steps = [
            Step(_MODES[case.kind], case.source, _LIMITS, self.name, input=case.input, files=self.solution.files)
            for case in cases
        ]
        outcomes = [each.outcome for each in self._sandbox.observe(Program(self.solution.source), steps)]
        self._overruns += any(each.limit for each in outcomes)
        return outcomes

    def copes(self, outcome: Outcome) -> bool:
        if outcome.ending is Ending.RAISED and outcome.error:
            return outcome.error.types[0] in self.solution.exceptions(self.name)
        return ends_well(outcome)

    def usable(self, cases: Sequence[Case]) -> list[tuple[Case, Outcome]]:
        """Run the cases, and keep those that the solution copes with, with `raises` where it raises on purpose."""
        return [
            (replace(case, stated=Stated(raises=outcome.error.types[0])) if outcome.error else case, outcome)
            for case, outcome in zip(cases, self.run(cases), strict=True)
            if self.copes(outcome)
        ]

    def typed_lines(self) -> list[list[tuple[str, ...]]]:
        """Groups of lines to type, each from short to long. A sentinel may be needed to end a loop."""
        if not self.solution.reads_input(self.name):
            return [[()]]
        words = self.solution.sought_words(self.name)
        groups = [[lines[:count] for count in range(1, len(lines) + 1)] for lines in _TYPED]
        groups += [[(*_TYPED[0][:count], word) for count in (2, 1, 0)] for word in (*words, "0", "-1", "")]
        return groups + [[(word, *_TYPED[0][:count]) for count in (0, 1, 2)] for word in words]


def ends_well(outcome: Outcome) -> bool:
    ended = outcome.ending is Ending.RETURNED or (outcome.ending is Ending.EXITED and not outcome.exit_code)
    return ended and not _ADDRESS.search(outcome.printed)


def call_text(callee: str, parameters: Sequence[Parameter], arguments: Sequence[str]) -> str:
    pairs = zip(parameters, arguments, strict=True)
    return f"{callee}({', '.join(f'{each.name}={text}' if each.by_keyword else text for each, text in pairs)})"


def samples(shapes: Sequence[InputShape], bounds: Bounds, lengths: Sequence[int]) -> list[str]:
    random = Random(1)
    try:
        return [write_literal(tuple(sample(shape, bounds, random, length) for shape in shapes)) for length in lengths]
    except (TypeError, ValueError):
        return []  # A set of lists, say.


def call_texts(callee: str, parameters: Sequence[Parameter], literals: Sequence[str]) -> list[str]:
    return [call_text(callee, parameters, list(map(write_literal, arguments_of(each)))) for each in literals]


def guesses(parameters: Sequence[Parameter]) -> Iterator[tuple[InputShape, ...]]:
    """A shape for each parameter, the likeliest choices first."""
    ranks = islice(product(*(range(len(each.shapes)) for each in parameters)), 20_000)
    for chosen in sorted(ranks, key=lambda each: (sum(each), max(each, default=0)))[:_MOST_GUESSES]:
        yield tuple(each.shapes[rank] for each, rank in zip(parameters, chosen, strict=True))
