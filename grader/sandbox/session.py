"""One person's steps, run in as few children as they allow. A step that hangs or dies takes no other with it."""

import json
import os
import signal
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Protocol, Self

from grader.model.errors import GraderFault
from grader.model.files import Source
from grader.model.observation import Ending, Observation, Shortage
from grader.model.spec import Limits
from grader.sandbox.backend import BackendLost, Child
from grader.sandbox.child.protocol import (
    CASE,
    FILLED_MEMORY,
    KB,
    KILLED_ITSELF,
    LOADING,
    MB,
    PROMPTING_FOR_EVER,
    RUNNER_BROKE,
    SPOILED,
    largest_report,
)
from grader.sandbox.frames import BadFrame, FrameReader, Reply
from grader.sandbox.machine import lack_of
from grader.sandbox.packing import Skipped, files_for, pack_batch
from grader.sandbox.scratch_folder import ScratchFolder
from grader.sandbox.steps import Mode, Program, Step
from grader.sandbox.watch import MARGIN, Breach, Doing, Watch, read_board

_POLL = 0.02
_TRIES = 3
_MOST_SKIPPED = 8
"""Top-level statements that may hang before the whole file counts as doing so."""
_SHOWN_BYTES = 2 * KB
_OVERRAN = (Ending.TIMEOUT, Ending.OUT_OF_MEMORY)
_GAVE_UP = {PROMPTING_FOR_EVER: ("prompted", "", ""), FILLED_MEMORY: ("overran", "", "memory_mb")}
_SHORTAGES = {"memory_mb": Shortage.MEMORY, "scratch_mb": Shortage.DISK}
_MOST_REQUESTS = 4
_SIGKILL = -9
_REMEDY = ". Check its memory, its limit on open files, and the room in its temporary folder"


class Host(Protocol):
    lack: str

    def start(self, memory_bytes: int, file_bytes: int) -> tuple[Child, ScratchFolder]:
        """A new child, and the empty scratch folder that is its own until it is given back."""

    def give_back(self, folder: ScratchFolder) -> None: ...

    def recover(self) -> None: ...


class Session:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._child: Child | None = None
        self._scratch = ScratchFolder("")
        self._sizes = (0, 0)
        self._reader = FrameReader()
        self._skip: dict[Source, Skipped] = {}
        self._hopeless: dict[Source, Observation] = {}
        self._slow_groups: set[str] = set()
        self.close_calls: list[tuple[Step, float]] = []
        """The steps whose work ended near a time limit, on either side, each with the share of it that it took."""
        self._second_try: Step | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            self._end_child()
        except BackendLost:
            self._host.recover()

    def sibling(self) -> "Session":
        """A session that knows which statements hang, but whose own timeouts change nothing in this one."""
        other = Session(self._host)
        other._skip = {source: dict(skip) for source, skip in self._skip.items()}
        return other

    def observe(self, program: Program, steps: Sequence[Step], *, give_up: bool = False) -> list[Observation]:
        """One observation for each step. With `give_up`, the last is the first that the child didn't survive."""
        seen: list[Observation] = []
        losses = 0
        while len(seen) < len(steps):
            if give_up and seen and seen[-1].outcome.ending not in (Ending.RETURNED, Ending.RAISED):
                break
            if program.main in self._hopeless and steps[len(seen)].mode is not Mode.PROGRAM:
                seen.append(self._hopeless[program.main])
                continue
            try:
                self._run_batch(program, steps[len(seen) :], seen)
            except BackendLost:
                self._forget_child()
                self._host.recover()
                if (losses := losses + 1) == _TRIES:
                    raise GraderFault("the sandbox's processes keep dying") from None
            except OSError as error:
                self.close()
                raise GraderFault(f"this machine could not run the code ({error.strerror}){_REMEDY}") from None
        return seen

    def observe_ahead(self, program: Program, steps: Sequence[Step]) -> list[Observation]:
        """As `observe`, but an overrun shortens no later call's steps until it is passed to `note_overrun`."""
        before = set(self._slow_groups)
        try:
            return self.observe(program, steps)
        finally:
            self._slow_groups = before

    def _run_batch(self, program: Program, steps: Sequence[Step], seen: list[Observation]) -> None:
        """Run steps until they need another child."""
        sizes = _sizes(steps[0])
        batch = list(takewhile(lambda step: step.limits is steps[0].limits or _sizes(step) == sizes, steps))
        if sizes != self._sizes:
            self._end_child()
        if self._child is None:
            self._child, self._scratch = self._host.start(*sizes)
            self._sizes, self._reader = sizes, FrameReader()
        self._child.send(pack_batch(program, self._skip.get(program.main, {}), batch), timeout=30)
        for step in batch:
            observation = self._await(self._child, program, step)
            if observation is not None:
                seen.append(observation)
                self.note_overrun(step, observation)
            if self._child is None:
                return

    def note_overrun(self, step: Step, observation: Observation) -> None:
        if observation.outcome.ending in _OVERRAN and not observation.outcome.finished_late and step.group:
            self._slow_groups.add(step.group)

    def _allowed(self, step: Step) -> tuple[float, float]:
        if step.short and (not step.group or step.group in self._slow_groups):
            return step.short
        return step.limits.seconds, step.limits.wall

    def _explained(self, breach: Breach, step: Step) -> Breach:
        shortened = breach.ending is Ending.TIMEOUT and self._allowed(step)[0] < step.limits.seconds
        return replace(breach, shortened=shortened)

    def _await(self, child: Child, program: Program, step: Step) -> Observation | None:
        """None if the step must be run again, in a new child."""
        watch, requests = None, 0
        next_look = time.monotonic() + _POLL
        try:
            while True:
                if requests < _MOST_REQUESTS and self._reader.take_request():
                    requests += 1
                    self._scratch.lay(*files_for(program, step))
                    child.send(b"!", timeout=1)
                    continue
                if reply := self._reader.take(largest_report(step.limits)):
                    break
                data = child.receive(_POLL)
                if data == b"":
                    return self._after_death(child, program, step, None, watch)
                self._reader.feed(data or b"")
                if time.monotonic() >= next_look:
                    laid = _laid(program, step)
                    watch = watch or Watch(child, step.limits, self._allowed(step), self._scratch.path, laid)
                    if breach := watch.look(max(1, self._reader.due)):
                        return self._after_death(child, program, step, breach, watch)
                    next_look = time.monotonic() + _POLL
        except BadFrame:
            breach = Breach(Ending.CRASHED, detail="it wrote to the grader's own channel")
            return self._after_death(child, program, step, breach, None)
        observation = self._accept(child, program, step, reply, watch)
        if reply.unfit or observation is not reply.observation:
            self._end_child()
        return self._unless_short(step, observation)

    def _accept(
        self, child: Child, program: Program, step: Step, reply: Reply, watch: Watch | None
    ) -> Observation | None:
        outcome, share = reply.observation.outcome, reply.observation.cpu / self._allowed(step)[0]
        if outcome.ending is Ending.OUTPUT_LIMIT and outcome.limit == "output_kb":
            return _stopped(Breach(Ending.OUTPUT_LIMIT, "output_kb"), _printed(child))
        if outcome.ending is Ending.OUT_OF_MEMORY:
            return reply.observation
        self._note_ending(step, max(share, watch.share) if watch else share)
        # It may have finished between two looks, but the limit is the same for everyone.
        breach = Breach(Ending.TIMEOUT, "seconds") if share > 1 else None
        if watch and watch.overrun:
            breach, doing = watch.overrun
            if self._abandon(program, step, doing, breach, 0):
                return None
        if breach is None:
            return reply.observation
        return _stopped(self._explained(replace(breach, finished_late=True), step), outcome.printed[:_SHOWN_BYTES])

    def _note_ending(self, step: Step, share: float) -> None:
        if abs(share - 1) <= MARGIN:
            self.close_calls.append((step, share))

    def _after_death(
        self, child: Child, program: Program, step: Step, breach: Breach | None, watch: Watch | None
    ) -> Observation | None:
        """The child has died, or must now."""
        try:
            had_ended = breach is None and child.has_ended()
            code = child.kill()
            if self._reader.due == 0 and not self._is_ready(child):
                raise BackendLost
            if reply := self._last_words(child, step):
                observation = self._accept(child, program, step, reply, watch)
            elif code == SPOILED and self._reader.due > 1:
                return None
            elif had_ended and code == _SIGKILL:
                return self._killed_from_outside(step)
            else:
                observation = self._unanswered(child, program, step, breach, watch, code)
        finally:
            self._forget_child()
        if breach is None and not reply:
            self._require(step, Shortage.MEMORY, *([] if code == FILLED_MEMORY else [Shortage.DISK]))
        return self._unless_short(step, observation)

    def _killed_from_outside(self, step: Step) -> Observation | None:
        if self._try_again(step):
            return None
        raise GraderFault(
            "the system killed the code's process, as it does when memory runs out. Free some, use fewer --jobs, or "
            "raise `ulimit -t`"
        )

    def _unanswered(
        self, child: Child, program: Program, step: Step, breach: Breach | None, watch: Watch | None, code: int
    ) -> Observation | None:
        doing = read_board(child)
        if breach and breach.finished_late and watch and watch.overrun:
            self._note_ending(step, watch.share)
            doing = watch.overrun[1]
        if doing.job == self._reader.due and self._abandon(program, step, doing, breach, code):
            return None
        breach = breach or _cause_of_death(code)
        # An earlier case may have done the damage, or something outside may have killed it.
        may_be_innocent = self._reader.due > 1 or (code < 0 and not breach.limit)
        if breach.ending in (Ending.CRASHED, Ending.EXITED) and may_be_innocent and self._try_again(step):
            return None
        return _stopped(self._explained(breach, step), _printed(child) if doing.phase == CASE else "", code)

    def _try_again(self, step: Step) -> bool:
        """Once for each step."""
        first, self._second_try = self._second_try is not step, step
        return first

    def _unless_short(self, step: Step, observation: Observation | None) -> Observation | None:
        """Where the code ran out of something, the observation stands only if the machine has enough of it."""
        if observation is None:
            return None
        outcome = observation.outcome
        shortage = outcome.shortage or _SHORTAGES.get(outcome.limit)
        if outcome.cramped and not self._host.lack:
            self._host.lack = self._lack_of(Shortage.DISK, step)
        if shortage is None:
            return observation
        if shortage is not Shortage.MEMORY:
            self._end_child()  # What it holds is not the machine's lack.
        self._require(step, shortage)
        # Another program may have filled the disk for a moment.
        passing = outcome.shortage in (Shortage.DISK, Shortage.DESCRIPTORS)
        return None if passing and self._try_again(step) else observation

    def _require(self, step: Step, *shortages: Shortage) -> None:
        for shortage in shortages:
            if lack := self._lack_of(shortage, step):
                raise GraderFault(lack)

    def _lack_of(self, shortage: Shortage, step: Step) -> str:
        return lack_of(shortage, step.limits, os.path.dirname(self._scratch.path))

    def _is_ready(self, child: Child) -> bool:
        self._reader.feed(child.receive(0) or b"")
        return self._reader.is_ready()

    def _last_words(self, child: Child, step: Step) -> Reply | None:
        """It may have finished the step just before the kill."""
        try:
            while (reply := self._reader.take(largest_report(step.limits))) is None and (data := child.receive(0)):
                self._reader.feed(data)
        except BadFrame:
            return None
        return reply

    def _abandon(self, program: Program, step: Step, doing: Doing, breach: Breach | None, code: int) -> bool:
        """If it was a top-level statement that did it, start again without that statement."""
        if doing.phase != LOADING or step.mode is Mode.PROGRAM:
            return False
        skip = self._skip.setdefault(program.main, {})
        if doing.statement in skip or len(skip) >= _MOST_SKIPPED:
            self._hopeless[program.main] = _stopped(breach or _cause_of_death(code), "", code)
            return False
        skip[doing.statement] = ("overran", "", breach.limit) if breach else _GAVE_UP.get(code, ("exited", "", ""))
        return True

    def _end_child(self) -> None:
        if self._child is not None:
            try:
                self._child.kill()
            finally:
                self._forget_child()

    def _forget_child(self) -> None:
        if self._child is not None:
            child, self._child = self._child, None
            child.close()
            self._host.give_back(self._scratch)


def _sizes(step: Step) -> tuple[int, int]:
    """The limits that are fixed when a child starts: its memory, and the size of any one file."""
    limits: Limits = step.limits
    given = MB * (1 + max((len(file.data) for file in step.files), default=0) // MB)
    return limits.memory_mb * MB, max(limits.scratch_mb * MB + given, limits.output_kb * KB, 4 * MB) + 1


def _laid(program: Program, step: Step) -> tuple[int, int]:
    sizes = [len(file.data) for file in (*program.files, *step.files)]
    sizes += [4 * len(source.text) for source in (program.main, *program.modules)]
    # To rewrite a given file safely, code makes a copy of it first.
    return sum(sizes) + max((len(file.data) for file in step.files), default=0), len(sizes)


def _cause_of_death(code: int) -> Breach:
    if code == RUNNER_BROKE:
        return Breach(Ending.CRASHED, detail="it closed or changed something that the grader needs")
    if code == KILLED_ITSELF:
        return Breach(Ending.CRASHED, detail="SIGKILL")
    if code >= 0:
        return Breach(Ending.EXITED, detail="os._exit")
    names = {int(each): each.name for each in signal.Signals}
    return Breach(Ending.CRASHED, detail=names.get(-code, f"signal {-code}"))


def _printed(child: Child) -> str:
    """The start and the end of it."""
    size = child.output_size()
    if size <= 2 * _SHOWN_BYTES:
        data = child.output(0, size)
    else:
        data = child.output(0, _SHOWN_BYTES) + "\n…\n".encode() + child.output(size - _SHOWN_BYTES, _SHOWN_BYTES)
    return data.decode("utf-8", "backslashreplace")


def _stopped(breach: Breach, printed: str, code: int = 0) -> Observation:
    report = {"end": breach.ending, "limit": breach.limit, "detail": breach.detail, "printed": printed}
    how = {
        "exit_code": code if breach.ending is Ending.EXITED else 0,
        "finished_late": breach.finished_late,
        "shortened": breach.shortened,
    }
    return Observation(json.dumps(report | how))
