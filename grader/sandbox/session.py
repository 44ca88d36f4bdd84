"""One person's steps, run in as few children as they allow. A step that hangs or dies takes no other with it."""

import json
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from itertools import takewhile
from typing import Protocol

from grader.model.errors import GraderFault
from grader.model.observation import Ending, Observation, Outcome, Shortage
from grader.sandbox.backends.protocol import Backend, BackendLost, Child
from grader.sandbox.child.protocol import FILLED_MEMORY, KB, MB, SPOILED, largest_report
from grader.sandbox.frames import FOR_LINE, BadFrame, FrameReader, Reply
from grader.sandbox.packing import files_for, pack_batch
from grader.sandbox.replies import MOST_REPLIES, ReplyFault, next_line
from grader.sandbox.scratch_folder import ScratchFolder
from grader.sandbox.steps import Mode, Program, Step
from grader.sandbox.stops import Attempt, Stops
from grader.sandbox.watch import Breach, Watch

_POLL = 0.02
_TRIES = 3
_OVERRAN = (Ending.TIMEOUT, Ending.OUT_OF_MEMORY)
_SHORTAGES = {"memory_mb": Shortage.MEMORY, "scratch_mb": Shortage.DISK}
_MOST_REQUESTS = 4
_KILLED = (
    "the system killed the code's process, as it does when memory runs out. Free some, use fewer --jobs, or "
    "raise `ulimit -t`"
)
_REMEDY = ". Check its memory, its limit on open files, and the room in its temporary folder"


class Host(Protocol):
    lack: str
    import_failed: bool
    unmet: dict[Step, Outcome]
    backend: Backend

    def start(self, memory_bytes: int, file_bytes: int, libraries: tuple[str, ...]) -> tuple[Child, ScratchFolder]:
        """A new child, and the empty scratch folder that is its own until it is given back."""

    def give_back(self, folder: ScratchFolder) -> None: ...

    def recover(self) -> None: ...


class Session(AbstractContextManager["Session"]):
    def __init__(self, host: Host) -> None:
        self._host = host
        self._child: Child | None = None
        self._scratch: ScratchFolder
        self._repliers: Session | None = None
        self._sizes: tuple[object, ...] = ()
        self._reader, self._stops = FrameReader(), Stops()
        self.close_calls = self._stops.close_calls

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._repliers:
            self._repliers.close()
        try:
            self._end_child()
        except BackendLost:
            self._host.recover()

    def sibling(self) -> "Session":
        """A session that knows which statements hang, but whose own timeouts change nothing in this one."""
        other = Session(self._host)
        other._stops.skip = {source: dict(skip) for source, skip in self._stops.skip.items()}
        return other

    def observe(self, program: Program, steps: Sequence[Step], *, give_up: bool = False) -> list[Observation]:
        """One observation for each step. With `give_up`, the last is the first that the child didn't survive."""
        seen: list[Observation] = []
        losses = 0
        while len(seen) < len(steps):
            if give_up and seen and seen[-1].outcome.ending not in (Ending.RETURNED, Ending.RAISED):
                break
            if program.main in self._stops.hopeless and steps[len(seen)].mode is not Mode.PROGRAM:
                seen.append(self._stops.hopeless[program.main])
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
        before = set(self._stops.slow_groups)
        try:
            return self.observe(program, steps)
        finally:
            self._stops.slow_groups = before

    def note_overrun(self, step: Step, observation: Observation) -> None:
        """If the step ran out of time or memory, give the later steps of its group their short limits."""
        if observation.outcome.ending in _OVERRAN and not observation.outcome.finished_late and step.group:
            self._stops.slow_groups.add(step.group)

    def _run_batch(self, program: Program, steps: Sequence[Step], seen: list[Observation]) -> None:
        """Run steps until they need another child."""
        sizes = _sizes(steps[0])
        first = (steps[0].limits, steps[0].libraries)
        batch = list(takewhile(lambda step: (step.limits, step.libraries) == first or _sizes(step) == sizes, steps))
        if sizes != self._sizes:
            self._end_child()
        if any(step.mode is Mode.TESTS for step in batch):
            self._host.backend.expect_pytest()
        if self._child is None:
            self._child, self._scratch = self._host.start(*sizes)
            self._sizes, self._reader = sizes, FrameReader()
        self._child.send(pack_batch(program, self._stops.skip.get(program.main, {}), batch), timeout=30)
        for step in batch:
            if observation := self._await(Attempt(self._child, program, step)):
                seen.append(observation)
                self.note_overrun(step, observation)
            if self._child is None:
                return

    def _await(self, attempt: Attempt) -> Observation | None:
        """Serve and watch the child until the step ends. None if it must be run again, in a new child."""
        child, program, step = attempt.child, attempt.program, attempt.step
        requests, turns, next_look = 0, 0, time.monotonic() + _POLL
        try:
            while True:
                if requests < _MOST_REQUESTS and self._reader.take_request():
                    requests += 1
                    self._scratch.lay(*files_for(program, step))
                    child.send(b"!", timeout=1)
                    continue
                if step.replier and self._reader.take_request(FOR_LINE):
                    if breach := self._type_reply(attempt, turns):
                        return self._after_death(attempt, breach)
                    turns += 1
                    continue
                if reply := self._reader.take(largest_report(step.limits, step.writes)):
                    break
                data = child.receive(_POLL)
                if data == b"":
                    return self._after_death(attempt, None)
                self._reader.feed(data or b"")
                if time.monotonic() >= next_look:
                    allowed, laid = self._stops.allowed(step), _laid(program, step)
                    attempt.watch = attempt.watch or Watch(child, step.limits, allowed, self._scratch.path, laid)
                    if breach := attempt.watch.look(max(1, self._reader.due)):
                        return self._after_death(attempt, breach)
                    next_look = time.monotonic() + _POLL
        except ReplyFault as fault:
            self._end_child()
            return Observation(json.dumps({"end": Ending.CRASHED}), fault=str(fault))
        except BadFrame:
            attempt.watch = None
            return self._after_death(attempt, Breach(Ending.CRASHED, detail="it wrote to the grader's own channel"))
        observation = self._answered(attempt, reply)
        if reply.unfit or observation is not reply.observation:
            self._end_child()
        return observation and self._unless_short(step, observation)

    def _answered(self, attempt: Attempt, reply: Reply) -> Observation | None:
        """What the reply comes to. What it lacked is noted first, as one that came too late is replaced."""
        if (outcome := reply.observation.outcome).lacks:
            self._host.unmet[attempt.step] = outcome
        return self._stops.answered(attempt, reply.observation)

    def _type_reply(self, attempt: Attempt, turn: int) -> Breach | None:
        """Give the child the line that it waits for, unless it has passed a limit."""
        child, step, size = attempt.child, attempt.step, attempt.child.output_size()
        if turn == MOST_REPLIES or size > step.limits.output_kb * KB:
            return Breach(Ending.OUTPUT_LIMIT, "replies" if turn == MOST_REPLIES else "output_kb")
        self._repliers = self._repliers or Session(self._host)
        printed, started = child.output(0, size).decode("utf-8", "backslashreplace"), time.monotonic()
        line = next_line(step, turn, printed, self._repliers.observe)
        if attempt.watch:
            attempt.watch.forgive(time.monotonic() - started)
        child.send(line, timeout=1)
        return None

    def _after_death(self, attempt: Attempt, breach: Breach | None) -> Observation | None:
        """End a child that has died, or must for a `breach`, and give what that means for its step."""
        child, step, reader = attempt.child, attempt.step, self._reader
        try:
            had_ended = breach is None and child.has_ended()
            death = child.kill()
            if reader.due == 0:
                reader.feed(child.receive(0) or b"")
            if not reader.is_ready():
                raise BackendLost
            if reply := self._last_words(child, step):
                observation = self._answered(attempt, reply)
            elif death.code == SPOILED and reader.due > 1:
                return None
            elif had_ended and death.killed:
                if self._stops.try_again(step):
                    return None
                raise GraderFault(_KILLED)
            else:
                observation = self._stops.unanswered(attempt, reader.due, breach, death)
        finally:
            self._forget_child()
        if breach is None and not reply:
            self._require(step, Shortage.MEMORY, *([] if death.code == FILLED_MEMORY else [Shortage.DISK]))
        return observation and self._unless_short(step, observation)

    def _last_words(self, child: Child, step: Step) -> Reply | None:
        """The step's reply, if the child finished it just before the kill."""
        with suppress(BadFrame):
            largest = largest_report(step.limits, step.writes)
            while (reply := self._reader.take(largest)) is None and (data := child.receive(0)):
                self._reader.feed(data)
            return reply
        return None

    def _unless_short(self, step: Step, observation: Observation) -> Observation | None:
        """The observation, unless the code ran out of something that the machine may not have enough of."""
        outcome = observation.outcome
        shortage = outcome.shortage or _SHORTAGES.get(outcome.limit)
        if (outcome.error and outcome.error.lacks_module) or any(at.lacks_module for at in outcome.abandoned):
            self._host.import_failed = True
        if outcome.cramped and not self._host.lack:
            self._host.lack = self._host.backend.lack_of(Shortage.DISK, step.limits)
        if shortage is None:
            return observation
        if shortage is not Shortage.MEMORY:
            self._end_child()  # What it holds is not the machine's lack.
        self._require(step, shortage)
        # Another program may have filled the disk for a moment.
        passing = outcome.shortage in (Shortage.DISK, Shortage.DESCRIPTORS)
        return None if passing and self._stops.try_again(step) else observation

    def _require(self, step: Step, *shortages: Shortage) -> None:
        for shortage in shortages:
            if lack := self._host.backend.lack_of(shortage, step.limits):
                raise GraderFault(lack)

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


def _sizes(step: Step) -> tuple[int, int, tuple[str, ...]]:
    """What is fixed when a child starts: its memory, the size of any one file, and its libraries."""
    limits = step.limits
    given = MB * (1 + max((len(file.data) for file in step.files), default=0) // MB)
    return limits.memory_mb * MB, max(limits.scratch_mb * MB + given, limits.output_kb * KB, 4 * MB) + 1, step.libraries


def _laid(program: Program, step: Step) -> tuple[int, int]:
    """The bytes and the files in the scratch folder that don't count against the step's limits."""
    sizes = [len(file.data) for file in (*program.files, *step.files)]
    sizes += [4 * len(source.text) for source in (program.main, *program.modules)]
    # To rewrite a given file safely, code makes a copy of it first.
    return sum(sizes) + max((len(file.data) for file in step.files), default=0), len(sizes)
