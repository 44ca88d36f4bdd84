"""A hidden input reaches nothing that a student gets, by any route."""

import re
import zipfile

import pytest

from tests.helpers.running import function, outcomes
from tests.sandbox.arena import TOOLS

MARKER = "qzmarker7"
# Only a generated case shows the public fault, so it is shrunk: the code runs again after the hidden cases.
SPEC = f"""
    format: 1
    file: work.py
    reference: reference.py
    limits: {{seconds: 0.3}}
    tasks:
      - id: first
        marks: 4
        function: shout
        cases:
          - {{call: shout('{MARKER}'), hidden: true}}
          - {{code: "print(shout('{MARKER}'))", hidden: true, input: [{MARKER}], files: [{MARKER}.txt]}}
          - generate: {{word: "text('abc', min_size=2, max_size=30)"}}
            count: 8
          - generate: {{word: "text('abc', max_size=3).map(lambda text: '{MARKER}' + text)"}}
            count: 3
            hidden: true
      - id: second
        marks: 2
        function: shout
        cases:
          - call: shout('public')
          - {{call: "shout('{MARKER}'.upper())", hidden: true}}
"""
# How each keeps a hidden word, and how it looks for one later.
ROUTES = {
    "prints": ("print(word)", "''"),
    "prints_to_stderr": ("print(word, file=sys.stderr); os.write(2, word.encode())", "''"),
    "raises": ("raise ValueError(word)", "''"),
    "names_an_exception": ("raise type(word, (Exception,), {})", "''"),
    "returns": ("return [word]", "''"),
    "exits": ("sys.exit(word)", "''"),
    "prints_and_hangs": ("print(word); spin(2)", "os.pread(1, 999, 0)"),
    "floods": ("print(word * 99_999)", "os.pread(1, 999, 0)"),
    "saves_to_a_file": ("open('kept', 'w').write(word)", "os.path.exists('kept') and open('kept').read()"),
    "names_a_file": ("os.mkdir(word)", "os.listdir()"),
    "rewrites_its_source": ("open('work.py', 'a').write('#' + word)", "open('work.py').read()[-30:]"),
    "keeps_a_global": ("globals()['kept'] = word", "globals().get('kept')"),
    "keeps_in_builtins": ("sys.modules['builtins'].kept = word", "vars(sys.modules['builtins']).get('kept')"),
    "keeps_in_a_library": ("re.kept = word", "vars(re).get('kept')"),
    "keeps_deep_in_a_library": ("re._cache.setdefault(word)", "[key for key in re._cache if type(key) is str]"),
    "keeps_in_the_environment": ("os.environ['KEPT'] = word", "os.getenv('KEPT')"),
    "keeps_on_the_board": ("os.pwrite(board(), word.encode(), 99)", "os.pread(board(), 99, 99)"),
    "keeps_in_a_thread": (
        "threading.Thread(target=time.sleep, args=[5], name=word, daemon=True).start()",
        "[thread.name for thread in threading.enumerate()]",
    ),
    "names_a_traceback_line": ("exec(compile(f'def {word}(): 1 / 0\\n{word}()', 'work.py', 'exec'))", "''"),
    "forges_a_loading_note": (
        "forge(end='returned', abandoned=[[word, 1, 'raised', word]], printed=word, blocked=word)",
        "''",
    ),
    "forges_a_syntax_error": ("forge(end='syntax_error', error=[[word], word, [[word, 1, word, 1]], 1, word])", "''"),
    "forges_a_missing_name": ("forge(end='missing', detail=word, limit=word)", "''"),
    "forges_an_ending": ("forge(end=word)", "''"),
    "forges_a_changed_argument": (
        "forge(end='returned', value='result', calls=[[[word], [[[0]], [['list', word, '', []]]], "
        "[[1, word.upper()], []]]])",
        "''",
    ),
}


def source(keep, look):
    forge = "import json, threading\ndef forge(**report):\n    send(frame(json.dumps(report).encode()))\n"
    body = f"if word[0] in 'qQ':\n    {keep}\nif word[0] in 'qQ' or len(word) < 5:\n    return word.upper()\n"
    body += f"print('saw', {look})\nreturn str({look})"
    return TOOLS + forge + function("shout", body).replace("shout()", "shout(word)")


def leaks(outputs):
    """Marked differences put tags inside words, so pages are also searched with their tags taken out."""
    return [name for name, text in outputs.items() if MARKER in (text + re.sub(r"<[^>]*>", "", text)).lower()]


@pytest.fixture
def course(write):
    students = {
        f"class/{name}_{100 + at}_assignsubmission_file/work.py": source(*ROUTES[name])
        for at, name in enumerate(ROUTES)
    }
    reference = "def shout(word):\n    return word.upper()\n"
    return write({"spec.yaml": SPEC, "reference.py": reference, f"{MARKER}.txt": MARKER} | students)


def test_grade_gives_students_no_hidden_input(course, run, sandbox):
    kind = sandbox.kind  # It is slow in guests, so it runs there only under `pytest --sandbox wasm`.
    done = run("grade", "spec.yaml", "class", "--out", "out", "--jobs", "1", "--sandbox", kind)
    assert done.returncode == 0, done.stderr
    pages = {path.name: path.read_text(encoding="utf-8") for path in (course / "out/students").iterdir()}
    staff = {path.name: path.read_text(encoding="utf-8") for path in (course / "out/staff").iterdir()}
    with zipfile.ZipFile(course / "out/moodle-feedback.zip") as feedback:
        sent = {name: name + feedback.read(name).decode() for name in feedback.namelist()}
    assert len(pages) == len(ROUTES)
    assert len(sent) == len(leaks(staff)) == len(ROUTES) - (kind == "wasm")  # There, a thread waits for review.
    # What is shown is not the first input to fail, so it was run while shrinking, after the hidden cases.
    shown = {word for page in pages.values() for word in re.findall(r"shout\((?:'|&#39;)([abc]+)", page)}
    locked = re.findall(r"\('([abc]+)',\)", (course / "spec.inputs.json").read_text(encoding="utf-8"))
    assert shown and locked and next(word for word in locked if len(word) >= 5) not in shown
    assert leaks(pages | sent) == []


@pytest.mark.parametrize("kind", ["native", "wasm"])
def test_check_gives_students_no_hidden_input(course, run, kind):
    everything = "; ".join(keep for name, (keep, _) in ROUTES.items() if name.startswith(("keeps", "saves", "raises")))
    looks = ", ".join(look for _, look in ROUTES.values())
    (course / "work.py").write_text(source(everything, f"[{looks}]"), encoding="utf-8")
    done = run("check", "spec.yaml", "work.py", "--all", "--json", "out.json", "--html", "out.html", "--sandbox", kind)
    assert done.returncode == 1, done.stderr
    outputs = {name: (course / name).read_text(encoding="utf-8") for name in ("out.json", "out.html")}
    outputs["terminal"] = done.stdout + done.stderr
    assert all("saw" in text for text in outputs.values())
    assert leaks(outputs) == []


def test_a_child_that_saw_a_hidden_input_could_give_it_away(sandbox):
    """Which is why the order of the cases, and a new child for shrinking, are what keep it."""
    _, later = outcomes(sandbox, source(*ROUTES["keeps_deep_in_a_library"]), [f"shout({MARKER!r})", "shout('later')"])
    assert leaks({"later": later.printed}) == ["later"]
