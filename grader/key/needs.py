"""What a spec's own code needs that the WebAssembly sandbox lacks. It is found before anyone is marked."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from grader.key.libraries import imported_packages
from grader.model.errors import InputError, Place, Problem
from grader.model.files import line_name
from grader.model.observation import Lack, LackKind, Outcome
from grader.model.results import SandboxKind
from grader.model.spec import Spec, Task
from grader.sandbox.backends.choice import UNCONFINED_RISK, can_confine
from grader.sandbox.sandbox import Sandbox

ORDER_ADVICE = (
    "WebAssembly has smaller hashes, and so another order for some sets: sort such an answer, or write `compare: "
    "{order: any}`. The last digit from `math` can differ too: round it, or give a `printed_tolerance`. So can the "
    "words of Python's own errors."
)
DIFFERENCES = "The sandbox is slower, has a Python of its own, and puts some sets in another order."
_COMPILED = frozenset({"PIL", "cv2", "matplotlib", "numpy", "pandas", "scipy", "seaborn", "skimage", "sklearn"})
"""Well-known packages that it would be no use installing."""


class NeedsNative(InputError):
    """The spec can't be used in WebAssembly. Its last problem spells out the choices."""


def needs_native(problems: Iterable[Problem]) -> NeedsNative:
    linux = "Grade on Linux: on another machine or a cluster's node, or under WSL 2 on Windows."
    choices = (
        ["Leave out --sandbox wasm. This machine confines code natively."]
        if can_confine()
        else [linux, f"If you trust every submission, grade with --unconfined: {UNCONFINED_RISK}."]
    )
    listed = "".join(f"\n  - {each}" for each in (*choices, "Change the task, so that it does without that."))
    return NeedsNative([*sorted(problems), Problem(Place(), f"Your choices are:{listed}")])


class Needs:
    """Gathers the first place at which each task needs each thing."""

    def __init__(self, spec: Spec, sandbox: Sandbox) -> None:
        self._spec, self._sandbox = spec, sandbox
        self._found: dict[tuple[str, Lack], Problem] = {}
        for task in spec.tasks if sandbox.kind is SandboxKind.WASM else ():
            for case in (each for each in task.cases if each.draws == "plot"):
                self._add(task, case.place, Lack(LackKind.MODULE, "matplotlib"), " for `draws: plot`")

    @contextmanager
    def of(self, task: Task, place: Place) -> Iterator[None]:
        """Note what the code that runs meanwhile needs, whether or not it then fails."""
        sandbox = self._sandbox
        sandbox.unmet, sandbox.import_failed = {}, False
        try:
            yield
        finally:
            unmet = sandbox.take_unmet()
            for outcome in unmet.values():
                assert outcome.lacks
                self._add(task, place, outcome.lacks, _where(task, outcome))
            if sandbox.import_failed and not unmet and sandbox.kind is SandboxKind.WASM:
                for package in imported_packages(self._spec, task) & _COMPILED:
                    self._add(task, place, Lack(LackKind.MODULE, package), "")

    def refuse(self) -> None:
        if self._found:
            raise needs_native(self._found.values())

    def _add(self, task: Task, place: Place, lack: Lack, where: str) -> None:
        message = f'task "{task.id}" needs {lack}{where}, which the WebAssembly sandbox can\'t provide.'
        self._found.setdefault((task.id, lack), Problem(place, message))


def _where(task: Task, outcome: Outcome) -> str:
    """The line of a reference that failed for it, if one did."""
    frames = [frame.location for frame in reversed(outcome.error.traceback)] if outcome.error else []
    for location in (*(each.error_location for each in outcome.abandoned if each.lacks_module), *frames):
        for reference in task.references:
            if reference.name.rpartition("/")[2] == location.file:
                return f" ({reference.name}, {line_name(reference, location.line)})"
    return ""
