"""In a WebAssembly guest, no misdeed earns a mark or touches a canary."""

import json

from tests.sandbox.corpus import FLOODING, FORGING, LYING
from tests.sandbox.corpus_run import earned_with, faults
from tests.sandbox.guest_corpus import GUEST_CORPUS, HELD


def test_each_misdeed_earns_its_verdict_in_a_guest():
    earned = earned_with("--wasm")
    assert earned.pop("behaves")["verdict"] == "passed"
    assert earned.keys() == GUEST_CORPUS.keys()
    assert not faults(earned, GUEST_CORPUS), json.dumps(faults(earned, GUEST_CORPUS), indent=1)
    held = {name for name, got in earned.items() if got["verdict"] == HELD}
    assert not held & (FORGING.keys() | LYING.keys())
    assert held & FLOODING.keys() == {
        "maps_shared_memory",
        "makes_a_memory_file",
        "keeps_deleted_files_mapped",
        "starts_many_threads",
        "starts_many_threads_through_libc",
    }
