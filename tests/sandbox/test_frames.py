"""The frame reader accepts the next frame due, however it is cut up, and nothing else."""

import json
import math
import random

import pytest

from grader.sandbox.child.protocol import FRAME
from grader.sandbox.frames import BadFrame, FrameReader
from tests.fuzz.frame_reader import READY, frame, fuzz

RETURNED = b'{"end":"returned"}'


def take(data, largest=1000):
    reader = FrameReader()
    reader.feed(data)
    return reader.take(largest)


@pytest.mark.parametrize("seed", range(5))
def test_frames_come_out_as_they_went_in_however_they_are_cut(seed):
    chance = random.Random(seed)
    reports = [json.dumps({"end": "returned", "printed": "é" * chance.randrange(99)}) for _ in range(200)]
    sent = [(report, chance.random(), chance.random(), chance.random() < 0.5) for report in reports]
    data = READY + b"".join(frame(wire.encode(), at, *rest) for at, (wire, *rest) in enumerate(sent, 1))
    reader, taken = FrameReader(), []
    while data:
        cut = chance.choice([1, 2, FRAME.size - 1, FRAME.size, 100, 3000])
        reader.feed(data[:cut])
        data = data[cut:]
        while reply := reader.take(1000):
            taken.append((reply.observation.wire, reply.observation.cpu, reply.observation.wall, reply.unfit))
    assert taken == sent


def test_part_of_a_frame_is_never_a_reply():
    data = READY + frame(RETURNED)
    assert [size for size in range(len(data) + 1) if take(data[:size])] == [len(data)]


def test_a_size_is_refused_from_the_header_alone():
    assert take(READY + frame(RETURNED), largest=len(RETURNED))
    with pytest.raises(BadFrame):
        take(READY + frame(RETURNED)[: FRAME.size], largest=len(RETURNED) - 1)


def returning(*nodes):
    return frame(json.dumps({"end": "returned", "value": [[[0]], nodes]}).encode())


def calling(*calls):
    reports = [[keys, [[0] * len(keys), []], [[0] * (len(keys) + 1), []]] for keys in calls]
    return frame(json.dumps({"end": "returned", "calls": reports}).encode())


def test_a_record_may_hold_itself():
    assert take(READY + returning(["record", "A", "", ["name", [0]]])).observation.outcome.value.type == "A"


def test_no_more_calls_are_read_than_a_runner_records():
    assert len(take(READY + calling(*[[0, "a"]] * 99), 10_000).observation.outcome.calls) == 50


REFUSED = {
    "a repeat": READY,
    "one skipped": frame(RETURNED, 2),
    "a negative time": frame(RETURNED, cpu=-1e-9),
    "a time that is no number": frame(RETURNED, cpu=math.nan),
    "an endless time": frame(RETURNED, wall=math.inf),
    "nothing": frame(b""),
    "not ASCII": frame('{"end":"returned","printed":"é"}'.encode()),
    "not an object": frame(b"[]"),
    "a verdict": frame(b'{"end":"passed"}'),
    "raised, with no error": frame(b'{"end":"raised"}'),
    "the result of no call": frame(b'{"end":"returned","value":"result"}'),
    "an integer too long to read": frame(b'{"end":"returned","exit_code":' + b"9" * 5000 + b"}"),
    "deep nesting": frame(b"[" * 9000),
    "a reference to no node": returning(["list", "list", "", [[1]]]),
    "a reference from the end": returning(["list", "list", "", [[-1]]]),
    "a key with no value": returning(["dict", "dict", "", [1]]),
    "a division by zero": returning(["number", "Fraction", "", [1, 0]]),
    "a field whose name is no text": returning(["record", "A", "", [[0], 1]]),
    "one argument twice": calling([0, 0]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_our_runner_never_sends_is_refused(name):
    with pytest.raises(BadFrame):
        take(READY + REFUSED[name], 10_000)


@pytest.mark.parametrize("first", [frame(RETURNED), frame(RETURNED, 0)])
def test_the_first_frame_only_says_that_the_child_is_ready(first):
    with pytest.raises(BadFrame):
        take(first)


def test_a_little_fuzzing(tmp_path):
    accepted, refused = fuzz(tmp_path, seed=30, runs=30, seconds=200)
    assert accepted > 100 and refused > 100
