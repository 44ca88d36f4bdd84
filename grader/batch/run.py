"""One assignment's batch: who is marked, by which workers, and what is kept of the last batch."""

import importlib
import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from grader.batch.assignment import Assignment, Batch
from grader.batch.changes import sandbox_of
from grader.batch.class_results import ClassResults, Done
from grader.batch.course import update_course_page
from grader.batch.options import Options
from grader.batch.outputs import BatchOutcome, write_reports
from grader.batch.store.cache import write_cached_key
from grader.batch.store.ledger import HEADER, find_lines, read_row, upgrade_ledger
from grader.batch.student_job import StudentJob, Worker
from grader.batch.terminal import Terminal
from grader.batch.workers import Lost, Pool
from grader.formats.text import names_of
from grader.model.errors import GraderFault, InputError
from grader.report.highlight import highlight
from grader.report.markup import template


def run_batch(batch: Batch, options: Options, display: Terminal) -> BatchOutcome:
    assignment, folder = batch.assignment, batch.assignment.folder
    with folder.batch(display.say):
        upgrade_ledger(folder.ledger, assignment.key, folder.staging / "ledger")
        # A key that its own reference fails is built and checked again, so that every run says so.
        if assignment.new_key and not assignment.on_references:
            write_cached_key(folder.key, assignment.new_key, assignment.key)
        last = find_lines(folder.ledger)
        jobs = _jobs(batch, last, options)
        if not options.students and _sandbox_changed(assignment, last):
            display.say(f"{assignment.run.name}: the sandbox is not the last run's, so everyone is marked again.")
        _forget_cached(assignment, last, options)
        run_elsewhere: set[str] = set()
        if options.cluster:
            from grader.batch.cluster import fill_cache

            entries = [job.entry for job in jobs if not job.keep or job.position is None]
            run_elsewhere = fill_cache(assignment, entries, options, display)
        with (folder.staging / "ledger").open("w+b") as ledger:
            ledger.write(HEADER)
            results = ClassResults(ledger, run_elsewhere)
            _mark(assignment, jobs, options.jobs or _cores(), results, display)
            if lost := {job.entry.id for job in jobs} - results.summaries.keys():
                raise GraderFault(f"no result came back for {names_of(sorted(lost))}, so no report was changed")
            if options.students:
                _keep_the_others(assignment, last, results)
            gone = last.keys() - results.summaries.keys()
            outcome, files = write_reports(batch, results, gone, options.xlsx)
        folder.commit(files, display.say)
        update_course_page(folder, outcome.run, outcome.students, display.say)
        assignment.cache.forget(lambda name: name not in results.contents)
    return outcome


def _sandbox_changed(assignment: Assignment, last: Mapping[str, int]) -> bool:
    found = read_row(assignment.folder.ledger, next(iter(last.values()), None))
    return found is not None and sandbox_of(found[1]) != assignment.basis["sandbox"]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _jobs(batch: Batch, last: Mapping[str, int], options: Options) -> list[StudentJob]:
    chosen = options.students
    if chosen:
        _check_scheme(batch.assignment, last, chosen)
    return [
        StudentJob(
            entry,
            last.get(entry.id),
            reuse=not options.no_cache and entry.id not in chosen,
            keep=bool(chosen) and entry.id not in chosen,
        )
        for entry in batch.entries
    ]


def _check_scheme(assignment: Assignment, last: Mapping[str, int], chosen: Collection[str]) -> None:
    """Refuse --student if the tasks' marks have changed: marks out of different totals can't stand in one table."""
    other = next((position for student, position in last.items() if student not in chosen), None)
    found = read_row(assignment.folder.ledger, other)
    if found and found[1].scheme != assignment.scheme:
        message = "the tasks or their marks have changed since the class was graded. Grade without --student."
        raise InputError.at(assignment.key.spec.path, message)


def _forget_cached(assignment: Assignment, last: Mapping[str, int], options: Options) -> None:
    if options.no_cache:
        assignment.cache.forget(lambda _: True)
    elif options.students:
        rows = (read_row(assignment.folder.ledger, last.get(student)) for student in options.students)
        contents = {name for found in rows if found for name in found[1].contents}
        assignment.cache.forget(contents.__contains__)


def _mark(
    assignment: Assignment, jobs: Sequence[StudentJob], workers: int, results: ClassResults, display: Terminal
) -> None:
    if assignment.new_key:
        # There is grading to do, so what it needs is loaded once here and not in each worker.
        for module in ("grader.batch.marker", "grader.judge.diagnose"):
            importlib.import_module(module)
        if any(each.task.show_steps or each.task.find_line for each in assignment.cache.key.tasks):
            for module in ("grader.pipeline.tracing", "grader.pipeline.repairs.search"):
                importlib.import_module(module)
        for page in ("student.html", "task.html", "cases.html", "base.html"):
            template(page)
        highlight("if")
    work = partial(Worker, assignment)
    with display.progress(assignment.run.name, len(jobs)) as advance, Pool(work, workers) as pool:
        for done in pool.map(jobs):
            results.add(Worker(assignment).give_up(done.job, done.cause) if isinstance(done, Lost) else done)
            advance()


def _keep_the_others(assignment: Assignment, last: Mapping[str, int], results: ClassResults) -> None:
    """Add the last results of those who are not among the submissions given this time."""
    for student in last.keys() - results.summaries.keys():
        if found := read_row(assignment.folder.ledger, last[student]):
            results.add(Done(found[0], kept=True))
