"""Finds the line to change by experiment: it tries small edits until one passes every public case of the task.

The code is first run as it stands, to learn which lines the failing cases share. Each edit there is then tried on one
input at a time, starting with the one that last refuted an edit, so nearly all cost a single run. One that survives is
marked in full, as a submission is.

The budget is counted in tries and in lines run, not in time, so every machine finds the same line.
"""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from grader.formats.outline import outline
from grader.formats.syntax_trees import parse
from grader.formats.text import plural
from grader.judge.constant import count_behaviours
from grader.judge.diagnose.code import read_file
from grader.judge.edits import edits_at
from grader.judge.edits.edit import Edit
from grader.judge.edits.needed import needed_statements, only
from grader.judge.edits.sites import sites_in
from grader.judge.judgement import judge
from grader.judge.rules import check_rules
from grader.judge.stubs import is_stub
from grader.model.observation import Ending, Observation
from grader.model.results import Note, NoteKind, Repair
from grader.model.spec import CaseKind, Rules, Spec
from grader.pipeline.case_run import CaseRun
from grader.pipeline.failures import FailedRun
from grader.pipeline.prepared import PreparedCase, prepare_task
from grader.runs.checker import CheckerFault
from grader.sandbox.session import Session
from grader.sandbox.steps import Program, Step

TRIES = 400
"""For a short function. A try counts as more where there is more to compile or to run."""
_CHARACTERS_A_TRY = 1500
_LINES_A_TRY = 2000
_LIBRARY_TRY, _STOPPED_TRY, _FULL_TRY = 5, 80, 40
"""What counts for a try that uses a library such as pandas, one that its time limit stopped, and a marking in full."""
_LEAST_LINES, _MOST_LINES = 3000, 50_000
_MOST_INPUTS = 12
"""Of a generated case, to try before an edit is marked in full."""
_MOST_SECONDS = 10
"""For what the budget can't count, such as sleeping."""
_ENOUGH = {2: 5, 3: 3}
"""By how many different answers the cases have, how many different cases it takes. On fewer, edits pass by chance."""


@dataclass(frozen=True, eq=False)
class _Input:
    """A written case, or one input of a generated one."""

    prepared: PreparedCase
    reading: int
    at: int

    def step(self, most_lines: int, *, lists_lines: bool = False) -> Step:
        return _counted(self.prepared.steps[self.at], most_lines, lists_lines)

    def passes(self, got: Observation, checkers: Session) -> bool:
        prepared = self.prepared
        if prepared.case.check or got.fault:
            pair = (prepared.reference(self.reading, self.at), got)
            return prepared.judge_all(self.reading, [pair], checkers)[0].passed
        return _passes(prepared, self.reading, self.at, got.wire) if len(got.wire) < 2000 else self.judged(got)

    def judged(self, got: Observation) -> bool:
        expected = self.prepared.expectation(self.reading, self.prepared.reference(self.reading, self.at))
        return judge(self.prepared.task, self.prepared.case, expected, got.outcome).passed


@lru_cache(maxsize=512)
def _counted(step: Step, most_lines: int, lists_lines: bool) -> Step:
    """The step alone, with a count of lines and its short time limit. A step is packed once, so a class shares it."""
    return replace(step, fresh=True, group="", most_lines=most_lines, lists_lines=lists_lines)


@lru_cache(maxsize=4096)
def _passes(prepared: PreparedCase, reading: int, at: int, wire: str) -> bool:
    """Edits go wrong in few ways. They are kept apart from the case's own judgements, which they would crowd out."""
    return _Input(prepared, reading, at).judged(Observation(wire))


def find_repair(failed: FailedRun, spec: Spec, session: Session) -> tuple[Repair, Note] | None:
    """The first edit that makes every public case pass, and what the student is told of it."""
    prepared, ending = failed.run.prepared, failed.failure.got.outcome.ending
    cases = [each for each in prepare_task(prepared.task_key).cases if each.can_run and not each.case.hidden]
    if ending in (Ending.SYNTAX_ERROR, Ending.MISSING) or failed.failure.got.outcome.finished_late:
        return None
    if any(each.case.draws for each in cases) or is_stub(failed.run.program.main.text, prepared.task.function):
        return None
    with session.sibling() as checkers:
        try:
            return _Search(failed, cases, session, checkers).run(spec)
        except (CheckerFault, RecursionError):
            return None


class _Search:
    def __init__(self, failed: FailedRun, cases: Sequence[PreparedCase], session: Session, checkers: Session) -> None:
        self._cases, self._session, self._checkers = cases, session, checkers
        self._program, self._reading, self._task = failed.run.program, failed.reading, failed.run.prepared.task
        self._lines = self._program.main.text.split("\n")
        first = _Input(failed.run.prepared, failed.reading, failed.run.decisions[failed.reading].at)
        self._inputs = list(_different([first, *(each for case in cases for each in self._inputs_of(case))]))
        self._left: float = TRIES
        self._most_lines = _LEAST_LINES
        self._price = 1.0

    def _inputs_of(self, case: PreparedCase) -> Iterator[_Input]:
        count = min(case.count, _MOST_INPUTS) if case.key.inputs else 1
        return (_Input(case, self._reading, at) for at in range(count))

    def run(self, spec: Spec) -> tuple[Repair, Note] | None:
        if len(self._inputs) < min(_ENOUGH.values()):
            return None
        short, edits = self._edits(spec)
        deadline, tried = time.monotonic() + _MOST_SECONDS, {"\n".join(short)}
        best: Edit | None = None
        for edit in edits:
            if self._left <= 0 or time.monotonic() > deadline or (best and edit.kind is not best.kind):
                break
            text = edit.applied(short)
            # Of two edits of one kind that pass, the one that takes something away is less often chance.
            if text in tried or (best and edit.growth >= min(best.growth, 0)) or self._touches_magic(edit):
                continue
            tried.add(text)
            if (seen := self._survives(text)) and self._passes_in_full(edit.applied(self._lines)):
                if not self._is_telling(seen):
                    return None
                best = edit
        return self._told(best.tidied(self._lines)) if best else None

    def _touches_magic(self, edit: Edit) -> bool:
        return any(edit.start < line <= edit.stop for line in self._program.main.rewritten)

    def _with(self, text: str) -> Program:
        return replace(self._program, main=replace(self._program.main, text=text))

    def _edits(self, spec: Spec) -> tuple[list[str], Iterable[Edit]]:
        """The lines that the cases need, and the edits to try: first where the fewest passing inputs ran.

        Other tasks' functions are left alone: they have cases of their own, which an edit might break.
        """
        text = self._program.main.text
        statements = list(outline(text))
        if all(each.case.kind is not CaseKind.PROGRAM for each in self._cases):
            sources = (self._task.setup, self._task.function, *(each.steps[0].source for each in self._cases))
            statements = needed_statements(text, sources)
        short, tree = only(self._lines, statements), parse(text)
        program, size = self._with("\n".join(short)), sum(map(len, short))
        self._price = max(size / _CHARACTERS_A_TRY, _LIBRARY_TRY if self._task.libraries else 1)
        passing, failing = self._lines_run(program)
        if not (tree and failing):
            return short, []
        others = {each.function for each in spec.tasks if each.file == self._task.file} - {self._task.function}
        own = {each.first for each in statements if not each.defines & others}
        tops = [node for node, each in zip(tree.body, outline(text), strict=True) if each.first in own]
        sites = sorted(sites_in(tree, tops, self._lines), key=lambda site: sum(map(site.ran_in, passing)))
        return short, edits_at(sites, failing)

    def _lines_run(self, program: Program) -> tuple[list[set[int]], list[set[int]]]:
        """The lines that ran for each input that passes, and for each that fails. Those that fail go to the front."""
        ran: dict[bool, list[set[int]]] = {True: [], False: []}
        most = _MOST_LINES
        for each in list(self._inputs):
            [got] = self._session.observe(program, [each.step(most, lists_lines=True)])
            counts, passed = Counter(dict(got.outcome.ran)), each.passes(got, self._checkers)
            self._left -= self._cost(got, counts.total())
            if counts.total() > most:
                most = self._most_lines  # It is likely to go on for ever on other inputs too.
            else:
                # An edit may need a few times as many. The number is round so that classmates share their steps.
                self._most_lines = max(self._most_lines, min(1 << (4 * counts.total()).bit_length(), _MOST_LINES))
            if counts:
                ran[passed].append(set(counts))
            if not passed:
                self._inputs.remove(each)
                self._inputs.insert(0, each)
            if self._left < TRIES / 2:
                break
        return ran[True], ran[False]

    def _cost(self, got: Observation, lines: float) -> float:
        return _STOPPED_TRY if got.outcome.limit else self._price + lines / _LINES_A_TRY

    def _survives(self, text: str) -> list[Observation]:
        """What the edited code did on every input, or nothing once it fails one."""
        program, seen = self._with(text), []
        for at, each in enumerate(self._inputs):
            seen += self._session.observe(program, [each.step(self._most_lines)])
            self._left -= self._cost(seen[-1], self._most_lines / 8) / (3 if at and not seen[-1].outcome.limit else 1)
            if not each.passes(seen[-1], self._checkers):
                self._inputs.insert(0, self._inputs.pop(at))
                return []
        return seen

    def _passes_in_full(self, text: str) -> bool:
        """Whether the whole file, so edited, passes every public case and breaks no rule that it kept before."""
        program = self._with(text)
        self._left -= _FULL_TRY
        if self._broken_rules(program) > self._broken_rules(self._program):
            return False
        for case in self._cases:
            run = CaseRun(case, program)
            run.decide(self._session.observe(program, case.first_steps), self._session, self._checkers)
            decision = run.decisions[self._reading]
            if not decision.judgement.passed:
                self._inputs.insert(0, _Input(case, self._reading, decision.at))
                return False
        return True

    def _broken_rules(self, program: Program) -> int:
        sources = (program.main, *program.modules)
        return len(check_rules(self._task, program.main, sources)) if self._task.rules != Rules() else 0

    def _is_telling(self, seen: Sequence[Observation]) -> bool:
        """Whether the cases are enough that passing them all is unlikely to be chance."""
        runs = [(each.prepared.case, got.outcome) for each, got in zip(self._inputs, seen, strict=True)]
        answers = count_behaviours(runs, prints=True, messages=True, most=max(_ENOUGH))
        return answers in _ENOUGH and len(runs) >= _ENOUGH[answers]

    def _told(self, edit: Edit) -> tuple[Repair, Note]:
        file, kind = read_file(self._program.main, True), edit.kind
        advice = kind.advice.format(on=file.on_place(edit.line), place=file.place(edit.line))
        cases = f"all {plural(len(self._cases), 'case')}" if len(self._cases) > 1 else "the case"
        shown = (
            f"The grader tried small changes to your code, and one there passed {cases} that you can see, "
            "so it is a good place to start."
        )
        note = file.note(NoteKind.ONE_EDIT, edit.line, f"{advice} {shown}")
        assert note.location is not None
        removed = tuple(self._lines[edit.start : edit.stop])
        return Repair(kind.label, kind.subject, note.location, removed, edit.new, edit.start + 1), note


def _different(inputs: Sequence[_Input]) -> Iterator[_Input]:
    """Without those that repeat an earlier one."""
    known = set()
    for each in inputs:
        step = each.prepared.steps[each.at]
        if (given := (step.source, step.values, step.input, step.argv, step.files, step.now, step.seed)) not in known:
            known.add(given)
            yield each
