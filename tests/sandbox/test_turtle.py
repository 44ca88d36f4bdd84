"""The turtle module works with no screen, in functions and programs, and leaves nothing for the next case."""

import pytest

from grader.model.errors import InputError
from grader.model.results import Verdict
from grader.report.markup import value
from tests.helpers.commands import read_json, verdicts

PROGRAM = "tasks: [{id: t, draws: turtle, cases: [{input: [50]}, {input: [80]}]}]"
SQUARE = "import turtle\nside = int(input())\nfor _ in range(4):\n    turtle.fd(side)\n    turtle.lt(90)\n"
FUNCTION = "import turtle\n{top}\ndef square({t}side):\n    for _ in range(4):\n        t.fd(side)\n        t.lt(90)\n"
DRIVER = "t.up(); t.goto(40, 70); t.down(); t.lt(20)\nsquare(30)\nt.color('white'); t.up()\nturtle.exitonclick()\n"


def messages(result):
    assert result.tasks[0].cases
    return [case.message for task in result.tasks for case in task.cases if case.verdict is not Verdict.PASSED]


def test_programs_in_every_style(make_key, grade):
    key = make_key(PROGRAM, SQUARE)
    for source in [
        """
        import time, turtle
        s = turtle.Screen(); s.setup(500, 400); s.title("Square"); s.tracer(0); s.screensize(900, 900)
        side, t = s.numinput("Side", "How long?", minval=1), turtle.Turtle(shape="turtle")
        s.register_shape("kite", ((0, 9), (5, 0), (-5, 0))); t.shape("kite"); t.speed("slowest")
        s.getcanvas().winfo_toplevel().attributes("-topmost", True)
        s.onkey(t.clear, "c"); s.listen(); s.onclick(t.goto); t.ondrag(t.goto)
        assert (s.window_width(), s.tracer(), t.pensize(), t.color()) == (500, 0, 1, ("black", "black"))
        for _ in range(4):
            t = t.clone(); t.fd(side); t.lt(90); s.update(); time.sleep(3)
        s.bye()
        """,
        """
        from turtle import *
        side = int(textinput("", "Side?"))
        def step(left_to_do=4):
            fd(side); lt(90)
            if left_to_do > 1: ontimer(lambda: step(left_to_do - 1), 5000)
        ontimer(step)
        mainloop()
        """,
        """
        import turtle
        class Pen(turtle.Turtle):
            def square(self, side):
                self.circle(side, 200); self.undo(); self.write("x"); self.undo(); self.dot(20); self.undo()
                for _ in range(60): self.fd(1)
                for _ in range(60): self.undo()
                for _ in range(4): self.fd(side); self.lt(90)
        Pen().square(int(input()))
        """,
    ]:
        assert messages(grade(key, source)) == []


def test_errors_are_those_of_a_real_screen(make_key, grade):
    key = make_key(PROGRAM, SQUARE)
    assert "bad color string: blu" in messages(grade(key, "import turtle\nturtle.color('blu')"))[0]
    assert "bad color sequence" in messages(grade(key, "import turtle\nturtle.color(255, 0, 0)"))[0]
    assert "TypeError" in messages(grade(key, "import turtle\nturtle.goto(input(), 0)"))[0]


def test_each_case_has_a_new_screen(make_key, grade):
    check = "import turtle\nassert not turtle.turtles() and (turtle.bgcolor(), turtle.colormode()) == ('white', 1)\n"
    spoil = "turtle.bgcolor('pink'); turtle.colormode(255); turtle.up(); turtle.fd(9); turtle.bye()\n"
    assert messages(grade(make_key(PROGRAM, SQUARE), check + SQUARE + spoil)) == []


@pytest.mark.parametrize(
    "cases", ["[{call: square(50)}, {call: square(80)}]", "[{generate: {side: 'integers(9, 14)'}}]"]
)
def test_a_driver_leaves_nothing_for_a_function(make_key, grade, cases):
    spec = f"tasks: [{{function: square, draws: turtle, cases: {cases}}}]"
    key = make_key(spec, FUNCTION.format(top="t = turtle.Turtle()\nt.color('red')", t=""))
    for top in ["t = turtle.Turtle(); t.color('red')", "t = turtle; t.color('red'); t.bgcolor('yellow')"]:
        result = grade(key, FUNCTION.format(top=top, t="") + "    t.up(); t.fd(7)\n" + DRIVER)
        assert messages(result) == []
        assert result.mark == result.max_mark
    assert "should be red" in messages(grade(key, FUNCTION.format(top="t = turtle", t="")))[0]


def test_a_turtle_may_be_an_argument(make_key, grade):
    spec = """
        setup: "import turtle\\npen = turtle.Turtle()\\npen.goto(10, 20)"
        tasks:
          - {function: square, draws: turtle, cases: [{call: "square(pen, 5)"}, {call: "square(turtle.Pen(), 9)"}]}
    """
    source = FUNCTION.format(top="", t="t, ")
    key = make_key(spec, source)
    result = grade(key, source + "turtle.bgcolor('black'); square(turtle, 4); turtle.done()")
    assert (messages(result), result.mark, result.tasks[0].notes) == ([], result.max_mark, ())
    assert "10 too far left and 20 too low" in messages(grade(key, FUNCTION.format(top="t = turtle", t="_, ")))[0]


def test_a_file_may_import_turtle_where_nothing_is_drawn(make_key, grade):
    key = make_key("tasks: [{function: f, cases: [{call: f(1)}, {call: f(2)}]}]", "def f(n): return n")
    source = "import sys, turtle\nturtle.fd(5)\nturtle.done()\nk = turtle.xcor() - 5 + ('tkinter' in sys.modules)\n"
    assert messages(grade(key, source + "def f(n): return n + k")) == []
    assert messages(grade(key, {"work.py": "from turtle import f", "turtle.py": "def f(n): return n"})) == []


def test_a_fractal_fits_in_the_default_time(make_key, grade):
    source = "from turtle import *\ninput()\nfor n in range(5000):\n    up(); fd(1); down(); fd(2); lt(n % 7 * 50)\n"
    assert messages(grade(make_key(PROGRAM, source), source)) == []


def test_a_drawing_past_its_limit_is_told_so(make_key, grade):
    spec = "limits: {seconds: 10}\ntasks: [{id: t, draws: turtle, cases: [{input: [50]}]}]"
    [message] = messages(grade(make_key(spec, SQUARE), "import turtle\nturtle.write('x' * 60000)"))
    assert "drew more than the grader can compare" in message


@pytest.mark.parametrize(
    ("reference", "advice"),
    [
        ("up(); fd(50)", "draws no turtle"),
        ("color('white'); fd(50)", "drawing nothing would pass"),
        ("for n in range(2000): fd(900); lt(179.013)", "too long in all"),
        ("write('x' * 60000)", "draws more than"),
    ],
)
def test_a_reference_that_cant_be_compared_is_refused(make_key, reference, advice):
    with pytest.raises(InputError, match=advice):
        make_key(PROGRAM, f"from turtle import *\n{reference}")


def test_what_a_turtle_writes_is_never_markup(make_key, grade):
    result = grade(make_key(PROGRAM, SQUARE), SQUARE + "turtle.write('</text><script>\"')")
    page = value(result.tasks[0].cases[0].findings[0].got)
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_a_bundle_describes_the_picture_and_agrees_without_a_fork_server(write, run):
    folder = write({"spec.yaml": f"format: 1\nfile: work.py\nreference: right.py\n{PROGRAM}", "right.py": SQUARE})
    assert run("export", "student", "spec.yaml", "--out", "bundle").returncode == 0
    bundle = folder / "bundle"
    assert "a line from (0, 0) to (50, 0) to (50, 50)" in (bundle / "TASKS.md").read_text()
    (bundle / "work.py").write_text(SQUARE.replace("fd(side)", "fd(50)"))
    done = run("check", "--json", "out.json", cwd=bundle, env={"GRADER_BACKEND": "spawn"})
    assert "too small" in done.stdout
    assert list(verdicts(read_json(bundle / "out.json")["submissions"][0]).values()) == ["passed", "wrong_output"]


def test_a_page_shows_a_wrong_picture_beside_the_right_one_and_a_passed_one_once(write, run):
    spec = f"format: 1\nfile: work.py\nreference: right.py\n{PROGRAM}"
    three_sides = SQUARE.replace("range(4)", "range(4 if side == 50 else 3)")
    folder = write({"spec.yaml": spec, "right.py": SQUARE, "class/s01/work.py": three_sides})
    assert run("grade", "spec.yaml", "class", "--out", "out").returncode == 0
    page = (folder / "out/students/s01.html").read_text(encoding="utf-8")
    assert [page.count(part) for part in ('class="picture"', 'class="beside', "Pink marks what differs")] == [3, 1, 1]


def test_cases_that_draw_share_a_process(make_key, grade):
    result = grade(make_key(PROGRAM, SQUARE), SQUARE + "import os\nturtle.done()\nraise ValueError(os.getpid())")
    first, second = messages(result)
    assert "ValueError" in first
    assert first == second
