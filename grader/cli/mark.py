"""`grader mark`: the marking desk."""

from pathlib import Path
from typing import Any

import click

from grader.batch.api import graded_batches
from grader.batch.options import read_options
from grader.batch.terminal import Terminal
from grader.cli.grade import grade_options


@click.command("mark")
@grade_options
@click.option("--marker", default="me", metavar="NAME")
@click.option("--share", default="1/1")
@click.option("--anonymous", is_flag=True)
@click.option("--port", type=click.IntRange(0, 65535), default=0)
@click.option("--no-browser", is_flag=True)
def command(
    spec: Path,
    submissions: Path,
    out: Path | None,
    kind: str,
    marker: str,
    share: str,
    anonymous: bool,
    port: int,
    no_browser: bool,
    **flags: Any,
) -> None:
    """Grade a class, and mark it in a browser."""
    from grader.desk.desk import Desk, Seat
    from grader.desk.serving import listen, serve

    options = read_options(flags | {"sandbox": kind})
    [(batch, outcome)] = graded_batches(spec, submissions, out, options, Terminal())
    number, of = map(int, share.split("/"))
    serve(Desk(batch, outcome.students, options, Seat(marker, (number, of), anonymous)), listen(port), click.echo)
