"""The Jinja2 environment, and the filters that turn users' raw text into HTML."""

import base64
import hashlib
import re
from fractions import Fraction
from functools import cache, lru_cache
from html import escape
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from grader.formats.text import plural, printable
from grader.model.results import Run, SandboxKind, Shown
from grader.report import wording
from grader.report.attempts import why_uncounted
from grader.report.comments import markdown
from grader.report.compiled_templates import template_cache
from grader.report.grids import grids_html
from grader.report.names import page_link
from grader.report.pictures import picture_svg
from grader.report.rubric_sum import rubric_sum

_CODE = re.compile(r"`([^`\n]+)`")
_GAP = '<mark class="gap"><span class="unseen">(something is missing here)</span></mark>'


@cache
def template(name: str) -> Template:
    return _environment().get_template(name)


def macros(name: str) -> Any:
    return template(name).module


@lru_cache(maxsize=256)
def bar(filled: int, unchecked: int = 0) -> Markup:
    """A bar, to stand beside the same fact in words. Both are percentages, and `unchecked` includes `filled`."""
    more = f'<rect class="more" width="{unchecked}%" height="100%"/>' if unchecked > filled else ""
    return Markup(f'<svg class="bar" aria-hidden="true">{more}<rect width="{filled}%" height="100%"/></svg>')


@lru_cache(maxsize=8)
def provenance(run: Run, for_staff: bool = True) -> Markup:
    said = f"Marked by grader {run.grader_version} on Python {run.python}"
    said += ", in the WebAssembly sandbox" if run.sandbox is SandboxKind.WASM else ""
    if not for_staff:
        return inline(f"{said}.")
    said += "." if run.confined else ", without confinement."
    for name, digest in (("Spec", run.spec_digest), ("Reference", run.reference_digest)):
        said += f" {name} `{digest[:12]}`." if digest else ""
    return inline(said)


def text(raw: str) -> str:
    """Raw text as HTML."""
    return escape(printable(raw))


@lru_cache(maxsize=1024)
def prose(message: str) -> Markup:
    """A paragraph for each line. What is between backticks is code."""
    return Markup("".join(f"<p>{inline(line)}</p>" for line in message.split("\n") if line.strip()))


def inline(message: str) -> Markup:
    return Markup(_CODE.sub(r"<code>\1</code>", text(message)))


def value(shown: Shown) -> Markup:
    """A value or text, with what differs marked."""
    if shown.picture:
        return picture_svg(shown.picture, shown.text)
    if shown.grids:
        return grids_html(shown.grids)
    if not shown.text:
        return Markup('<p class="nothing">(nothing)</p>')
    inside, done = "", 0
    for piece, marked in wording.pieces(shown):
        if marked:
            inside += f"<mark>{text(wording.draw_blanks(piece))}</mark>" if piece else _GAP
        else:
            inside += _with_typed(shown, done, done + len(piece))
        done += len(piece)
    # The inner element stops a browser from dropping a first newline.
    return Markup(f"<pre><samp>{inside}</samp></pre>")


def _with_typed(shown: Shown, start: int, end: int) -> str:
    """That stretch of the text, with what was typed set apart."""
    html = ""
    for first, last in ((max(first, start), min(last, end)) for first, last in shown.typed):
        if first < last:
            html += f"{text(shown.text[start:first])}<kbd>{text(shown.text[first:last])}</kbd>"
            start = last
    return html + text(shown.text[start:end])


def percent(part: Fraction | int, whole: Fraction | int) -> int:
    """A whole percentage: never 100 unless it is all, nor 0 unless it is none."""
    if not whole or part <= 0:
        return 0
    return 100 if part >= whole else min(max(round(100 * float(part) / float(whole)), 1), 99)


def _finalise(result: object) -> object:
    return printable(result) if type(result) is str else result


@cache
def _head(names: tuple[str, ...]) -> Markup:
    """The style sheets, under a policy that lets the page load nothing and run only our own script."""
    style = "".join(re.sub(r"/\*.*?\*/|\n\s*", "", _asset(name), flags=re.DOTALL) for name in names if ".css" in name)
    policy = f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src {_hash(style)}"
    tags = f"<style>{style}</style>"
    for name in names:
        if name.endswith(".js"):
            policy += f"; script-src {_hash(_asset(name))}"
            tags += f'\n<script type="module">{_asset(name)}</script>'
    return Markup(f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n{tags}')


def _asset(name: str) -> str:
    return resources.files("grader.report").joinpath("templates", name).read_text(encoding="utf-8")


def _hash(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


@cache
def _environment() -> Environment:
    environment = Environment(loader=PackageLoader("grader.report"), bytecode_cache=template_cache())
    environment.globals.clear()
    return configure(environment)


def configure(environment: Environment) -> Environment:
    """Give it our settings and filters."""
    environment.autoescape = environment.trim_blocks = environment.lstrip_blocks = True
    environment.auto_reload, environment.finalize, environment.undefined = False, _finalise, StrictUndefined
    environment.filters.update(
        amount=wording.amount_text,
        bar=bar,
        case_label=wording.case_label,
        case_name=wording.case_name,
        head=_head,
        inline=inline,
        is_loss=wording.is_loss,
        labels=wording.side_labels,
        legend=wording.blanks_legend,
        markdown=markdown,
        mark=wording.mark_text,
        mark_so_far=wording.mark_so_far,
        marks=wording.marks_text,
        named_sides=wording.named_sides,
        page_link=page_link,
        percent=percent,
        plural=plural,
        prose=prose,
        provenance=provenance,
        quoted=wording.quoted_id,
        rubric_sum=rubric_sum,
        signed=wording.signed_text,
        thousands="{:,}".format,
        time=wording.time_text,
        value=value,
        verdict=wording.verdict_label,
        weight=wording.weight_text,
        why_uncounted=why_uncounted,
        without_gaps=wording.without_gaps,
    )
    return environment
