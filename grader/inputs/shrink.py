"""The smallest valid input on which a submission can be seen to fail. It only explains: the mark is already settled.

The budget counts inputs, not time, and what is remembered between students only saves work. So the example shown
depends on neither the machine's load nor who was graded before.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import cast

from grader.inputs.generator_steps import only_valid, validity_step, with_generator
from grader.inputs.neighbours import Size, arguments_of, size, smaller
from grader.judge.channels.exception import allowed_error
from grader.model.files import Source
from grader.model.key import CaseKey, Inputs, TaskKey
from grader.model.observation import Ending, Observation
from grader.model.spec import Case, Generate, Task
from grader.runs.steps import step_on
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session

Example = tuple[str, Observation]
"""An input, and the reference's observation on it."""

_MOST_INPUTS = 400
_MOST_ROUNDS = 30
_MOST_PARTS = 500
_AT_ONCE = 12
_MOST_REMEMBERED = 5000


def shrink(
    task_key: TaskKey,
    reading: int,
    case_key: CaseKey,
    index: int,
    fails: Callable[[Sequence[Example]], int | None],
    sandbox: Sandbox,
) -> Example:
    """The smallest failing example found from locked input `index`. `fails` gives the position of the first to fail."""
    inputs, answer = cast(Inputs, case_key.inputs), case_key.answers[reading]
    search = _Search(case_key.case, fails, (inputs.values[index], answer.runs[index]), set(inputs.values[:index]))
    spare = list(zip(inputs.spare, answer.spare, strict=False))
    source = task_key.readings[reading].reference
    if source is None:
        search.try_spare(spare)
        return search.best
    with sandbox.session() as session:
        reference = _Reference(task_key, case_key, source, session)
        search.descend(reference)
        # A spare input may lie beyond what small edits reach, or where their validity can't be told.
        if search.try_spare(spare):
            search.descend(reference)
    return search.best


@lru_cache(maxsize=4096)
def _size(literal: str) -> Size:
    return size(arguments_of(literal))


@dataclass
class _Memory:
    smaller: dict[str, list[Size]] = field(default_factory=dict)
    observations: dict[str, Observation] = field(default_factory=dict)


@lru_cache(maxsize=32)
def _memory(task: Task, case: Case, reference: Source, names: tuple[str, ...]) -> _Memory:
    """What the reference has said about a case's inputs. It is kept, as students tend to fail on the same ones."""
    return _Memory()


class _Reference:
    def __init__(self, task_key: TaskKey, case_key: CaseKey, source: Source, session: Session) -> None:
        self._task_key, self._case_key = task_key, case_key
        self._program = with_generator(source)
        self._names = cast(Inputs, case_key.inputs).names
        self._session = session
        self._memory = _memory(task_key.task, case_key.case, source, self._names)
        if len(self._memory.observations) > _MOST_REMEMBERED:
            self._memory.observations.clear()
            self._memory.smaller.clear()

    def valid_and_smaller(self, literal: str) -> list[Size]:
        if literal not in self._memory.smaller:
            sizes = {each[-1]: each for each in smaller(arguments_of(literal))}
            generate = cast(Generate, self._case_key.case.generate)
            step = validity_step(self._task_key.task, generate, self._names, list(sizes), literal)
            valid = only_valid(list(sizes), self._session.observe(self._program, [step])[0]) if sizes else []
            self._memory.smaller[literal] = [sizes[each] for each in valid]
        return self._memory.smaller[literal]

    def examples(self, literals: Sequence[str]) -> list[Example]:
        known = self._memory.observations
        if new := [each for each in literals if each not in known]:
            # With no group they get the short time limit, so an input on which the reference hangs costs little.
            steps = [replace(step_on(self._task_key, self._case_key, each), group="") for each in new]
            known.update(zip(new, self._session.observe(self._program, steps), strict=True))
        return [(each, known[each]) for each in literals]


@dataclass
class _Search:
    case: Case
    fails: Callable[[Sequence[Example]], int | None]
    best: Example
    passed: set[str]
    budget: int = _MOST_INPUTS

    def try_spare(self, spare: Iterable[Example]) -> bool:
        limit = _size(self.best[0])
        return self._try([each for each in spare if each[0] not in self.passed and _size(each[0]) < limit])

    def descend(self, reference: _Reference) -> None:
        shortened = True
        for _ in range(_MOST_ROUNDS):
            parts = _size(self.best[0])[0]
            if self.budget <= 0 or parts > _MOST_PARTS:
                return
            sizes = [each for each in reference.valid_and_smaller(self.best[0]) if each[-1] not in self.passed]
            if not shortened:
                # Dropping parts has just failed, and will most likely fail again until the values are plain.
                sizes.sort(key=lambda each: each[0] < parts)
            if not any(self._try(reference.examples(batch)) for batch in self._batches(each[-1] for each in sizes)):
                return
            shortened = _size(self.best[0])[0] < parts

    def _batches(self, literals: Iterator[str]) -> Iterator[list[str]]:
        while batch := list(islice(literals, min(_AT_ONCE, max(self.budget, 0)))):
            yield batch

    def _try(self, examples: Sequence[Example]) -> bool:
        fair = [each for each in examples if self._answered(each[1])]
        position = self.fails(fair) if fair else None
        self.budget -= len(examples) if position is None else position + 1
        self.passed.update(literal for literal, _ in fair[:position])
        if position is not None:
            self.best = fair[position]
        return position is not None

    def _answered(self, observation: Observation) -> bool:
        """Whether the reference coped with the input. One on which it goes wrong is no example of anything."""
        outcome = observation.outcome
        return outcome.ending is Ending.RETURNED or allowed_error(self.case, outcome) is not None
