"""Where the references, run in WebAssembly, don't give the native answers that an export holds."""

from collections.abc import Iterator

from grader.batch.reference_check import graded_references
from grader.key.needs import ORDER_ADVICE
from grader.model.errors import Problem
from grader.model.key import Key
from grader.report.wording import failures
from grader.sandbox.sandbox import Sandbox


def differences_in_wasm(key: Key, wasm: Sandbox) -> Iterator[Problem]:
    by_id = {each.task.id: each for each in key.tasks}
    for name, result in graded_references(key, wasm):
        task = by_id[result.id].task
        places = {each.case.id: each.case.place for each in by_id[result.id].cases if each.case.place.file}
        if result.mark is None:
            message = f'{name} needs something in task "{task.id}" that the WebAssembly sandbox lacks, so its answers'
            yield Problem(task.place, f"{message} were not compared. `grader verify --sandbox wasm` says what.")
            continue
        for case in failures(result.cases):
            seen = f'in case "{case.id}" of task "{task.id}", {name}'
            message = (
                f"{seen} passes the limit `{case.limit}` in WebAssembly, though not natively. Raise it under `limits`."
                if case.limit
                else f"{seen} gives another answer in WebAssembly. The export holds the native one. {ORDER_ADVICE}"
            )
            yield Problem(places.get(case.id, task.place), message)
