"""Running students' code on a dask.distributed cluster.

The cluster only fills the cache. Submissions are read here and travel by content, and the ordinary workers then
find every task graded and write the pages, so the reports can't differ from a local run's. Whatever the cluster
fails to grade, they grade themselves.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from grader.batch.assignment import Assignment
from grader.batch.options import Cluster, Options
from grader.batch.remote import Order, Refusal, Terms, grade_remotely
from grader.batch.store.cache import has_grader_error
from grader.batch.store.hashes import content_stamp, grader_stamp
from grader.batch.terminal import Terminal
from grader.formats.text import plural
from grader.intake.entries import Entry
from grader.model.errors import GraderFault, InputError
from grader.model.results import TaskResult

try:
    import distributed
except ImportError:
    raise InputError.at("", '--cluster needs dask.distributed. Run: pip install "dask[distributed]"') from None

PATIENCE_SECONDS = 60
"""How long the cluster may have no worker."""
_LARGEST_CHUNK = 25


def fill_cache(assignment: Assignment, entries: Sequence[Entry], options: Options, display: Terminal) -> set[str]:
    """Have the cluster grade what is not cached. Returns the content stamps of what it graded."""
    assert options.cluster is not None
    address, run = options.cluster.address, assignment.run
    terms = Terms(assignment.cache.key, options.python, run.python, run.confined, grader_stamp(), run.sandbox)
    graded: set[str] = set()
    failed: set[str] = set()
    with _connected(options.cluster) as client, display.progress(f"{run.name} on the cluster", len(entries)) as advance:
        if not client.scheduler.address.startswith(("tls://", "wss://")):
            display.say(f"The connection to {address} is not encrypted, and it carries the key. See the --tls options.")
        try:
            for order, tasks in _run(client, terms, _orders(assignment, entries, advance), len(entries)):
                assignment.cache.add(order.name, tasks)
                (failed if not tasks or any(map(has_grader_error, tasks)) else graded).add(order.name)
        except Refusal as refusal:
            raise InputError.at(address, f"a worker refuses to grade: {refusal}") from None
        except (CancelledError, OSError, distributed.client.ClosedClientError):
            raise GraderFault(f"the connection to the scheduler at {address} was lost") from None
    if failed:
        display.say(f"The cluster failed on {plural(len(failed), 'submission')}. This machine will try instead.")
    return graded


@contextmanager
def _connected(cluster: Cluster) -> Iterator[Any]:
    dask: Any = distributed
    files = {"tls_ca_file": cluster.ca_file, "tls_client_cert": cluster.cert, "tls_client_key": cluster.key}
    given = {name: str(path) for name, path in files.items() if path}
    if not os.environ.get("GRADER_DEBUG"):
        # Dask logs a traceback for each fault that is reported here in a line.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        security = dask.Security(require_encryption=True, **given) if given else None
        client = dask.Client(cluster.address, security=security)
    except Exception as error:
        cause = str(error.__cause__ or "").rpartition(">: ")[2] or error
        remedy = "Check that one is running there, and give --tls-ca-file, --tls-cert and --tls-key if it uses TLS."
        raise InputError.at(cluster.address, f"can't connect to a scheduler ({cause}). {remedy}") from None
    with client:
        yield client


def _orders(assignment: Assignment, entries: Sequence[Entry], advance: Callable[[], None]) -> Iterator[Order]:
    """Make an order for each distinct submission that has tasks to be run."""
    seen = set()
    for entry in entries:
        # A fault in reading is reported when the student's own turn comes.
        with suppress(Exception):
            for attempt in assignment.attempts(entry):
                name = content_stamp(attempt)
                if name not in seen and (tasks := assignment.cache.missing(name)):
                    seen.add(name)
                    yield Order(name, replace(attempt, id="", name="", notes=()), tuple(tasks))
        advance()


def _run(client: Any, terms: Terms, orders: Iterator[Order], size: int) -> Iterator[tuple[Order, Sequence[TaskResult]]]:
    """Yield each order with its results, or none if it failed. Few are out at a time, which bounds the memory used."""
    dask: Any = distributed
    # As a task's result and not scattered data, it outlives the workers that hold it, and is freed when we leave.
    shared = client.submit(Terms.arrive, terms, pure=False)
    out: dict[Any, list[Order]] = {}
    alone: list[Order] = []
    while True:
        slots = _slots(client)
        chunk_size = max(1, min(size // (8 * slots), _LARGEST_CHUNK))
        while len(out) < 2 * slots and (chunk := [alone.pop()] if alone else list(islice(orders, chunk_size))):
            out[client.submit(grade_remotely, shared, chunk, pure=False)] = chunk
        if not out:
            return
        with suppress(TimeoutError):
            dask.wait(list(out), timeout=2, return_when="FIRST_COMPLETED")
        for future in [future for future in out if future.done()]:
            chunk = out.pop(future)
            try:
                graded = future.result()
            except Refusal:
                raise
            except Exception:
                # The scheduler has already tried it on other workers. One submission must not cost the rest.
                if len(chunk) > 1:
                    alone += chunk
                    continue
                graded = [()]
            yield from zip(chunk, graded, strict=True)


def _slots(client: Any) -> int:
    """How many orders the cluster can run at once."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (slots := sum(client.nthreads().values())):
        if time.monotonic() > give_up:
            raise GraderFault(f"the cluster has had no worker for {PATIENCE_SECONDS} seconds")
        time.sleep(0.2)
    return int(slots)
