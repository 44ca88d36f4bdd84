"""A question's HTML as plain text that also reads well as Markdown."""

import re
from html.parser import HTMLParser

_BLOCKS = frozenset({"p", "div", "ul", "ol", "table", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"})
_LINE_STARTS = {"br": "\n", "tr": "\n", "li": "\n- "}


def plain_text(html: str) -> str:
    parser = _Flattener()
    try:
        parser.feed(html)
        parser.close()
    except AssertionError:  # How html.parser refuses a malformed <![…]>.
        return html
    lines = "".join(parser.parts).replace("\xa0", " ").split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()


class _Flattener(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts = ["\n"]
        self.preformatted = self.unseen = False
        self.link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag == "img":
            self.parts.append(f"[image: {attributes.get('alt') or (attributes.get('src') or '').rpartition('/')[2]}]")
        elif tag == "a":
            self.link = attributes.get("href") or ""
        elif tag in _LINE_STARTS:
            self.parts.append(_LINE_STARTS[tag])
        elif tag in ("sup", "sub"):
            self.parts.append("^" if tag == "sup" else "_")
        self._edge(tag, opening=True)

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self.link.startswith("http") and self.link != self.parts[-1]:
            self.parts.append(f" ({self.link})")
        elif tag in ("td", "th"):
            self.parts.append(" | ")
        self._edge(tag, opening=False)

    def _edge(self, tag: str, opening: bool) -> None:
        if tag in ("script", "style"):
            self.unseen = opening
        elif tag == "pre":
            self.preformatted = opening
            self.parts.append("\n\n```\n" if opening else f"{self._line_end()}```\n\n")
        elif tag in _BLOCKS:
            self.parts.append(self._line_end() if self.preformatted else "\n\n")
        elif tag in ("code", "tt") and not self.preformatted:
            self.parts.append("`")

    def _line_end(self) -> str:
        return "" if self.parts[-1].endswith("\n") else "\n"

    def handle_data(self, data: str) -> None:
        if not self.preformatted:
            data = re.sub(r"[ \t\n]+", " ", data)
            data = data.lstrip(" ") if self.parts[-1].endswith(("\n", " ")) else data
        elif self.parts[-1].endswith("```\n"):
            data = data.removeprefix("\n")
        if data and not self.unseen:
            self.parts.append(data)
