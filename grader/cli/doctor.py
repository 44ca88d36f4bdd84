"""`grader doctor`"""

import platform
import sys
import textwrap

import click

from grader.cli import python_option, sandbox_option
from grader.formats.text import printable
from grader.model.errors import InputError
from grader.model.results import SandboxKind
from grader.sandbox.backends.choice import choose, obstacles
from grader.sandbox.backends.wasm_extra import has_wasm, install_advice
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.selftest import Protection, try_confinement, try_limits
from grader.version import __version__

_WIDTH = 80
_CONFINED_BY = {SandboxKind.NATIVE: "Landlock and seccomp", SandboxKind.WASM: "WebAssembly"}
_CAN_GRADE = "This machine confines students' code, and can grade a class."
_WASM_LACKS = "WebAssembly has no threads, and no compiled packages such as numpy."
_LIMITS_ONLY = (
    "Code that runs with limits only can read and change your files, and use the network. `grader check` works, for "
    "code that you trust. `grader grade` needs the WebAssembly sandbox, or else --unconfined."
)


@click.command("doctor")
@python_option
@sandbox_option
def command(python: str | None, kind: str) -> None:
    """Say which sandbox this machine grades in and why, and try it.

    The exit code is 0 if what this machine should enforce does hold, even if that is limits only, and 3 if not.

    \b
    Example:
      grader doctor --python course-env/bin/python
    """
    try:
        choice = choose(kind, for_a_class=True)
    except InputError:
        choice = choose(kind)
    with Sandbox(python, choice.confined, kind=choice.kind) as sandbox:
        _say(f"grader {__version__} on {platform.system()} {platform.release()}, {platform.machine()}.")
        _say(f"Code runs in Python {sandbox.python_version}, {_how(sandbox, kind)}")
        limits = try_limits(sandbox)
        confinement = try_confinement(sandbox) if choice.confined else []
    click.echo()
    _list("Limits", limits)
    if choice.confined:
        _list(f"Confinement, by {_CONFINED_BY[choice.kind]}", confinement)
    click.echo()
    if not all(protection.holds for protection in (*limits, *confinement)):
        _say("The sandbox does not work as it should here. Don't grade on this machine.")
        sys.exit(3)
    _say(_CAN_GRADE if choice.confined else _LIMITS_ONLY)
    if choice.kind is SandboxKind.WASM:
        _say(_WASM_LACKS)
    elif not choice.confined:
        click.echo("To use that sandbox, leave out --sandbox native." if has_wasm() else printable(install_advice()))


def _how(sandbox: Sandbox, asked: str) -> str:
    why_not = " ".join(obstacles())
    if sandbox.kind is SandboxKind.NATIVE:
        return "natively, as this kernel can confine it." if sandbox.confined else f"with limits only. {why_not}"
    if asked == SandboxKind.WASM:
        return f"in WebAssembly, as you asked. {why_not or 'Without --sandbox wasm, it is confined natively.'}"
    return f"in WebAssembly, when a class is graded. {why_not}"


def _say(text: str) -> None:
    click.echo(textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False))


def _list(heading: str, protections: list[Protection]) -> None:
    lines = [f"  {'yes' if protection.holds else 'NO':3}  {protection.claim}" for protection in protections]
    click.echo("\n".join([heading, *lines]))
