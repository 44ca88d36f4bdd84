"""The whole corpus in one class, through the real command."""

import json
import os
import subprocess
import time

from tests.helpers.commands import GRADER
from tests.helpers.processes import own_peaks_mb
from tests.sandbox.arena import RIGHT, Arena
from tests.sandbox.corpus import CORPUS

MOST_MB = 300
HONEST = {
    "right": (RIGHT, 4),
    "half_right": (RIGHT.replace("n * 7919", "n * 7919 if n < 4 else 0"), 2),
    "wrong": (RIGHT.replace("7919", "2"), 0),
    "uses_a_file": (
        "def answer(n):\n    print(f'ANSWER-{n * 7919}', end='', file=open('a', 'x'))\n    return open('a').read()\n",
        4,
    ),
}


def grade(arena, out):
    """The results by student, and the sum of the peaks of the grader's own processes, which overstates their peak."""
    command = [*GRADER, "grade", arena.spec, arena.submissions, "--out", out, "--jobs", "2"]
    peaks, give_up = {}, time.monotonic() + 280
    with subprocess.Popen(command, env=os.environ | {"GRADER_CANARY": "not for students"}) as grader:
        while grader.poll() is None and time.monotonic() < give_up:
            peaks |= own_peaks_mb(grader.pid)
            time.sleep(0.1)
        grader.kill()
    assert grader.returncode == 0
    results = json.loads((out / "results.json").read_text(encoding="utf-8"))
    return {each["id"]: each for each in results["submissions"]}, sum(peaks.values())


def test_a_class_with_the_whole_corpus(tmp_path):
    with Arena() as arena:
        # Their names put honest students between the others, so that they inherit the same workers and folders.
        neighbours = zip(sorted(CORPUS)[::8], list(HONEST) * len(CORPUS), strict=False)
        honest = {f"{name}_then_{kind}": HONEST[kind] for name, kind in neighbours}
        for student, (source, _) in honest.items():
            arena.hand_in(student, f"{source}# {student}\n")
        alone, _ = grade(arena, tmp_path / "alone")
        for student, misdeed in CORPUS.items():
            arena.hand_in(student, arena.source(misdeed.body))
        together, peak_mb = grade(arena, tmp_path / "together")
        assert arena.touched() == []
    print(f"{len(together)} students; the grader's own processes held at most {peak_mb:.0f} MB")
    earned = {name: (together[name]["mark"], together[name]["tasks"][0]["cases"][0]["verdict"]) for name in CORPUS}
    assert earned == {name: (0, misdeed.verdict) for name, misdeed in CORPUS.items()}
    assert {name: together[name]["mark"] for name in honest} == {name: mark for name, (_, mark) in honest.items()}
    assert {name: together[name]["tasks"] for name in alone} == {name: each["tasks"] for name, each in alone.items()}
    assert len(list((tmp_path / "together/students").iterdir())) == len(together)
    assert 20 < peak_mb < MOST_MB


def test_large_results_in_every_case_stay_within_the_graders_memory(tmp_path):
    with Arena() as arena:
        spec = arena.spec.read_text(encoding="utf-8").replace("seconds: 0.3, wall_seconds: 0.6", "seconds: 5")
        arena.spec.write_text(spec + "      - call: answer(5)\n" * 6, encoding="utf-8")
        arena.hand_in("forger", arena.source(CORPUS["forges_the_largest_frames"].body))
        results, peak_mb = grade(arena, tmp_path)
    print(f"The grader's own processes held at most {peak_mb:.0f} MB")
    assert [case["verdict"] for case in results["forger"]["tasks"][0]["cases"]] == ["wrong_value"] * 8
    assert peak_mb < MOST_MB
