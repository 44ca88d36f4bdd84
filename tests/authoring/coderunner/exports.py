"""Question exports, laid out as Moodle writes them."""

import base64
from xml.sax.saxutils import escape, quoteattr

SQUARE = "def sqr(n):\n    return n * n\n"


def case(code="", expected="", stdin="", display="SHOW", mark=1, **attributes):
    extra = "".join(f' {name}="{value}"' for name, value in attributes.items())
    parts = {"testcode": code, "stdin": stdin, "expected": expected, "extra": "", "display": display}
    inner = "".join(f"<{tag}><text>{escape(text)}</text></{tag}>" for tag, text in parts.items())
    return f'<testcase mark="{mark:.7f}"{extra}>{inner}</testcase>'


def support(name, data):
    return f'<file name={quoteattr(name)} path="/" encoding="base64">{base64.encodebytes(data).decode()}</file>'


def question(name, *cases, text="", kind="coderunner", **settings):
    usual = {"defaultgrade": "1.0000000", "coderunnertype": "python3", "prototypetype": 0, "answer": SQUARE}
    blank = dict.fromkeys(["template", "grader", "cputimelimitsecs", "memlimitmb", "templateparams"], "")
    inner = "".join(f"<{tag}>{escape(str(value))}</{tag}>\n" for tag, value in (usual | blank | settings).items())
    return (
        f'<question type="{kind}"><name><text>{escape(name)}</text></name>\n'
        f'<questiontext format="html"><text><![CDATA[{text}]]></text></questiontext>\n'
        f"{inner}<testcases>{''.join(cases or [case('print(sqr(3))', '9')])}</testcases></question>\n"
    )


def quiz(*questions):
    category = '<question type="category"><category><text>$course$/top</text></category></question>'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n{category}\n{"".join(questions)}</quiz>\n'.encode()
