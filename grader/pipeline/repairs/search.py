"""Tries small edits, the likeliest first, until one makes every public case of the task pass."""

import ast
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.formats.outline import Statement, outline
from grader.formats.syntax_trees import parse
from grader.formats.text import plural
from grader.judge.diagnose.code import read_file
from grader.judge.edits import edits_at
from grader.judge.edits.edit import Edit
from grader.judge.edits.needed import needed_statements, only
from grader.judge.edits.sites import Site, sites_in
from grader.judge.rules import check_rules
from grader.judge.stubs import is_stub
from grader.model.observation import Ending
from grader.model.results import Note, NoteKind, Repair, TaskResult
from grader.model.spec import CaseKind, Rules, Spec
from grader.pipeline.failures import FailedRun
from grader.pipeline.prepared import PreparedCase, prepare_task
from grader.pipeline.repairs.trials import Trials
from grader.sandbox.session import Session
from grader.sandbox.steps import Program

_MOST_SECONDS = 10
"""For what the budget can't count, such as sleeping."""


def find_repair(failed: FailedRun, result: TaskResult, spec: Spec, session: Session) -> tuple[Repair, Note] | None:
    """The first edit that makes every public case pass, and what the student is told of it."""
    prepared, outcome = failed.run.prepared, failed.failure.got.outcome
    cases = [each for each in prepare_task(prepared.task_key).cases if each.can_run and not each.case.hidden]
    if outcome.ending in (Ending.SYNTAX_ERROR, Ending.MISSING) or outcome.finished_late:
        return None
    if any(each.case.draws for each in cases) or is_stub(failed.run.program.main.text, prepared.task.function):
        return None
    endless = {case.id for case in result.cases if not case.hidden and (case.limit or case.error == "RecursionError")}
    with session.sibling() as checkers:
        edit = _Search(failed.run.program, cases, Trials(failed, cases, session, checkers)).best_edit(spec, endless)
    return _told(edit, failed.run.program, len(cases)) if edit else None


class _Search:
    def __init__(self, program: Program, cases: Sequence[PreparedCase], trials: Trials) -> None:
        self._program, self._task, self._trials = program, cases[0].task, trials
        self._lines, self._needed = program.main.text.split("\n"), list(outline(program.main.text))
        if all(each.case.kind is not CaseKind.PROGRAM for each in cases):
            sources = (self._task.setup, self._task.function, *(each.steps[0].source for each in cases))
            self._needed = needed_statements(program.main.text, sources)
        self._short = only(self._lines, self._needed)

    def best_edit(self, spec: Spec, endless: set[str]) -> Edit | None:
        trials, deadline, tried = self._trials, time.monotonic() + _MOST_SECONDS, {"\n".join(self._short)}
        trials.survey(self._with("\n".join(self._short)), endless)
        passing, failing = trials.lines_run(passed=True), trials.lines_run(passed=False)
        sites = sorted(self._sites(spec), key=lambda site: sum(site.ran_in(ran.keys()) for ran in passing))
        before, best = sum((*passing, *failing), Counter[int]()), None
        for edit in edits_at(sites, [ran.keys() for ran in failing]) if failing else ():
            if trials.left <= 0 or time.monotonic() > deadline or (best and edit.kind is not best.kind):
                break
            text = edit.applied(self._short)
            # Of two edits of one kind that pass, the one that takes something away is less often chance.
            if text in tried or (best and edit.growth >= min(best.growth, 0)) or self._touches_magic(edit):
                continue
            tried.add(text)
            if not trials.survives(self._with(text)):
                continue
            if not trials.are_telling():
                return None
            if not self._shuts_off_a_branch(edit, sites, before) and self._passes_in_full(edit):
                best = edit
        return best.tidied(self._lines) if best else None

    def _with(self, text: str) -> Program:
        return replace(self._program, main=replace(self._program.main, text=text))

    def _sites(self, spec: Spec) -> Iterator[Site]:
        """Those that the cases need. Other tasks' functions are left alone, as an edit might break their own cases."""
        text = self._program.main.text
        others = {each.function for each in spec.tasks if each.file == self._task.file} - {self._task.function}
        own: set[Statement] = {each for each in self._needed if not each.defines & others}
        if tree := parse(text):
            tops = (node for node, each in zip(tree.body, outline(text), strict=True) if each in own)
            yield from sites_in(tree, tops, self._lines)

    def _touches_magic(self, edit: Edit) -> bool:
        return any(edit.start < line <= edit.stop for line in self._program.main.rewritten)

    def _shuts_off_a_branch(self, edit: Edit, sites: Sequence[Site], before: Counter[int]) -> bool:
        """Whether it changes the test of an `if` that went both ways into one that never does, as `n % d >= 0` does.

        Such an edit is nearly always chance.
        """
        tests = (site.node for site in sites if isinstance(site.node, ast.If) and site.node.lineno == edit.line)
        if not (node := next(tests, None)) or (edit.stop - edit.start, len(edit.new)) != (1, 1):
            return False

        def goes_both_ways(ran: Counter[int]) -> bool:
            return 0 < ran[node.body[0].lineno] < ran[node.lineno]

        edited = self._with(edit.applied(self._short))
        return goes_both_ways(before) and not goes_both_ways(self._trials.lines_with(edited))

    def _passes_in_full(self, edit: Edit) -> bool:
        """Whether the whole file, so edited, passes every public case and breaks no rule that it kept before."""
        edited = self._with(edit.applied(self._lines))
        return self._broken_rules(edited) <= self._broken_rules(self._program) and self._trials.passes_in_full(edited)

    def _broken_rules(self, program: Program) -> int:
        sources = (program.main, *program.modules)
        return len(check_rules(self._task, program.main, sources)) if self._task.rules != Rules() else 0


def _told(edit: Edit, program: Program, cases: int) -> tuple[Repair, Note]:
    file, kind = read_file(program.main, True), edit.kind
    advice = kind.advice.format(on=file.on_place(edit.line), place=file.place(edit.line))
    which = f"all {plural(cases, 'case')}" if cases > 1 else "the case"
    shown = f"The grader tried small changes to your code, and one there passed {which} that you can see"
    note = file.note(NoteKind.ONE_EDIT, edit.line, f"{advice} {shown}, so it is a good place to start.")
    assert note.location is not None
    removed = tuple(program.main.text.split("\n")[edit.start : edit.stop])
    return Repair(kind.label, kind.subject, note.location, removed, edit.new, edit.start + 1), note
