"""A notebook, or a Markdown file, as a marker reads it."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from markupsafe import Markup, escape

from grader.desk.blocks import SVG, Block, Html, Room, code_blocks, picture, plain_blocks, remark
from grader.formats.saved_notebooks import Bundle, Output, SavedCell
from grader.formats.text import clip, plural, printable
from grader.model.files import Source

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

FindPicture = Callable[[str], tuple[bytes, bool] | None]
"""Gives the handed-in picture at a relative address, and whether it is an SVG."""

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", SVG)
_OUTPUT_CHARACTERS = 20_000
_DEEPEST = 20
_DATA_ADDRESS = re.compile(r"data:(image/[a-z+]{3,8});base64,([A-Za-z0-9+/=]+)")
_IMG_TAG = re.compile(r"""<img\s[^<>]{0,500}?\bsrc=["']([^"'<>]{1,500})["'][^<>]{0,500}>""", re.IGNORECASE)
_FORMULA = re.compile(r"\$\$[^$]{1,2000}\$\$|\$(?!\s)[^$\n]{1,500}(?<!\s)\$(?!\d)")


def notebook_blocks(cells: Sequence[SavedCell], source: Source | None, room: Room, find: FindPicture) -> list[Block]:
    """Its code is shown as it was typed. `source` has the same lines, cell by cell."""
    firsts = {cell: line for line, cell in source.cells} if source else {}
    blocks: list[Block] = []
    for cell in cells:
        if room.is_full:
            return [*blocks, remark(f"Too long to show here: {plural(len(cells) - cell.number + 1, 'more cell')}.")]
        if cell.kind == "code":
            blocks += code_blocks(cell.text, firsts.get(cell.number), room, cell.number) if cell.text.strip() else []
            blocks += _outputs(cell, room, find)
        elif cell.kind == "markdown":
            blocks += markdown_blocks(cell.text, room, find, cell.attachments)
        elif cell.text.strip():
            blocks += plain_blocks(cell.text, "file-text", room)
    return blocks or [remark("This notebook is empty.")]


def _outputs(cell: SavedCell, room: Room, find: FindPicture) -> Iterator[Block]:
    for output in _joined(cell.outputs):
        if room.is_full:
            yield remark("Too long to show here: the rest of this cell's output.")
            return
        room.lines -= 1
        if drawn := _picture_in(output.forms):
            yield Html(picture(drawn[0], f"A picture saved under cell {cell.number}", room, is_svg=drawn[1]))
        elif "text/markdown" in output.forms:
            yield from markdown_blocks(output.forms["text/markdown"], room, find)
        elif output.text:
            kind = "file-output file-error" if output.is_error else "file-output"
            yield from plain_blocks(output.text, kind, room, _OUTPUT_CHARACTERS)
        elif output.forms.keys() - {"text/plain"}:
            yield remark("This output has no plain form. Open the notebook in Jupyter to see it.")


def _joined(outputs: Sequence[Output]) -> Iterator[Output]:
    """What a loop printed is saved in many pieces, and reads better as one."""
    for (is_printed, is_error), run in groupby(outputs, lambda each: (not each.forms, each.is_error)):
        pieces = list(run)
        yield from [Output("\n".join(each.text for each in pieces), {}, is_error)] if is_printed else pieces


def _picture_in(forms: Bundle) -> tuple[bytes, bool] | None:
    kind = next((kind for kind in _PICTURES if kind in forms), None)
    if kind is None:
        return None
    # An output's SVG is saved as text, and an attachment's in base64.
    if kind == SVG and forms[kind].lstrip().startswith("<"):
        return forms[kind].strip().encode(), True
    try:
        return b64decode(forms[kind] + "=="), kind == SVG
    except ValueError:
        return b"", False


def markdown_blocks(
    text: str, room: Room, find: FindPicture, attachments: Mapping[str, Bundle] | None = None
) -> list[Block]:
    """Raw HTML stays text. Pictures are shown only if they were handed in."""
    attached = {f"attachment:{name}": forms for name, forms in (attachments or {}).items()}

    def attach(found: re.Match[str]) -> str:
        attached[address := f"attachment:pasted-{len(attached)}"] = {found[1]: found[2]}
        return address

    @cache
    def look_up(address: str) -> tuple[bytes, bool] | None:
        name = unquote(address)
        return _picture_in(attached[name]) if name in attached else find(name)

    def draw(address: str, alt: str) -> Markup:
        if drawn := look_up(address):
            return picture(drawn[0], alt or "A picture in the text", room, is_svg=drawn[1])
        named = f" ({clip(alt, 80)})" if alt else ""
        return Markup('<span class="file-remark">A picture that was not handed in{}.</span>').format(named)

    # The parser would take seconds over a pasted picture.
    text = _DATA_ADDRESS.sub(attach, text)
    if (work := _work_to_parse(text)) > room.markdown:
        return plain_blocks(text, "file-text", room)
    room.markdown -= work
    room.lines -= 1
    parser = _parser()
    tokens = parser.parse(printable(text))
    if any(token.level >= _DEEPEST - 1 for token in tokens):  # The parser drops what lies deeper.
        return plain_blocks(text, "file-text", room)
    html = Markup(parser.renderer.render(tokens, parser.options, {"draw": draw}))
    return [Html(Markup('<div class="file-markdown">{}</div>').format(html))] if html else []


def _work_to_parse(text: str) -> int:
    """In characters of prose. The parser searches on from each bracket, and pads each row to its table's width."""
    lines = text.split("\n")
    return len(text) + _DEEPEST * text.count("[") + len(lines) * max(line.count("|") for line in lines)


@cache
def _parser() -> "MarkdownIt":
    """Unlike a comment's, it shows pictures and keeps formulas. Its headings and links are no part of the page's."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"maxNesting": _DEEPEST})
    parser.inline.ruler.before("escape", "formula", _formula)
    parser.inline.ruler.before("escape", "img_tag", _img_tag)
    parser.add_render_rule("image", _image)
    parser.add_render_rule("link_close", lambda *_: "</span>")
    parser.add_render_rule("link_open", _link)
    fixed = {"heading_open": '<p class="file-heading">', "heading_close": "</p>", "th_open": "<th>", "td_open": "<td>"}
    for rule, html in fixed.items():
        parser.add_render_rule(rule, lambda *_, html=html: html)
    return parser


def _formula(state: "StateInline", silent: bool) -> bool:
    """TeX is shown as it was typed: read as Markdown, `$a*b*c$` would lose its stars."""
    if found := _FORMULA.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("code_inline", "code", 0).content = found[0]
        state.pos = found.end()
    return bool(found)


def _img_tag(state: "StateInline", silent: bool) -> bool:
    if found := _IMG_TAG.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("image", "img", 0).attrSet("src", found[1])
        state.pos = found.end()
    return bool(found)


def _image(_: object, tokens: "Sequence[Token]", at: int, _options: object, env: dict[str, Any]) -> str:
    return str(env["draw"](str(tokens[at].attrGet("src")), tokens[at].content))


def _link(_: object, tokens: "Sequence[Token]", at: int, *_rest: object) -> str:
    return f'<span class="file-link" title="{escape(clip(str(tokens[at].attrGet("href")), 200))}">'
