"""A WebAssembly guest gives honest code and real mistakes their native outcomes, and says what it lacks."""

from grader.judge.endings import ending_message
from grader.model.files import Source
from grader.model.observation import Ending, Lack, LackKind
from grader.model.spec import Limits
from grader.runs.pytest_steps import read_tests, suite_step
from grader.sandbox.steps import Mode, Step
from tests.helpers.running import function, program

TOOLS = """
import errno, os, sys, time
from datetime import date, datetime, timezone

def caught(work, *arguments):
    try:
        return work(*arguments)
    except OSError as error:
        return type(error).__name__, str(error), error.args

def endless(n):
    return endless(n + 1)
"""
ALIKE = [
    "import math.sqrt",
    "import nunpy",
    "os.nosuch()",
    "try:\n    from os import nosuch\nexcept ImportError:\n    pass",
    "sys.nosuch",
    "2.0 ** 5000",
    "return [hash('é' * n + 'a' * 9 * (n % 3)) % 2**32 for n in range(40)]",
    "return repr(list(set('an apple a day'.split()))), repr(list({(i, -i * i, 0) for i in range(30)}))",
    "return {(1, 2.0): 'a'}[1.0, 2], hash(()) % 2**32",
    "return repr((sum([0.1, 0.2, 0.3]), sum(x / 10 for x in range(4)), sum([[1]], start=[]), sum(range(5), 2), sum))",
    "return sum + 1",
    "sum(5)",
    "sum(['a'], '')",
    "import threading\nreturn threading.Event().wait(0.01), os.write(2, bytes(9000))",
    "return hasattr(os, 'startfile'), sys.platform, os.name, __import__('platform').system()",
    "from sys import maxsize\nreturn sys.maxsize, maxsize",
    "names = {}\nexec('from sys import *', names)\nreturn names['maxsize'], 'argv' in names",
    "import csv\nreturn csv.field_size_limit(sys.maxsize)",
    "import gzip\ngzip.open('a.gz', 'wb').close()\nreturn gzip.open('a.gz').read()",
    "open('absent.txt')",
    "return [caught(open, name) for name in ('absent', '', '.', 'work.py/a', 'a' * 300)], errno.ENOENT, os.strerror(2)",
    "os.makedirs('a/b')\nreturn caught(os.mkdir, 'a'), caught(os.rmdir, 'a'), caught(os.close, 99)",
    "raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), 'a')",
    "raise FileNotFoundError(errno.ENOENT, 'my own words')",
    "open('../outside', 'w')",
    "os.symlink('a', 'b')",
    "os.chmod('work.py', 0)\nos.utime('work.py', (0, 0))\nreturn os.path.getmtime('work.py') > 0",
    "print('a', file=open(os.devnull, 'w'))\nprint('b', file=sys.stderr)\nreturn open(os.devnull).read()",
    "import getpass\nreturn getpass.getuser(), getpass.getpass(), open('/dev/stdin').read()",
    "return os.path.expanduser('~') == os.getcwd(), type(os.getuid()).__name__, time.thread_time() > 0",
    "files = list(map(open, ['work.py'] * 1100))",
    "with open('big', 'wb') as file:\n    file.write(bytes(20 << 20))",
    "caught(open('big', 'wb').write, bytes(20 << 20))",
    "return os.system('cls')",
    "names = {}\nexec('from os import *', names)\nreturn names['system']('clear')",
    "import subprocess\nsubprocess.run(['true'], capture_output=True)",
    "os.popen('true')",
    "os.fork()",
    "import multiprocessing\nmultiprocessing.Pool(1)",
    "os.kill(os.getppid(), 0)",
    "import socket\nsocket.socket()",
    "import asyncio\nreturn asyncio.run(asyncio.wait_for(asyncio.sleep(0.001, 7), 5))",
    "return datetime(2024, 3, 5, 7).strftime('%-d %k %l %P %^a %Q %Z%%'), time.strftime('%Z %z', time.localtime(0))",
    "for n in range(700):\n    print(n)\nprint(input('?'))",
    "import turtle\nturtle.forward(10)\nreturn turtle.xcor(), os.path.isfile(os.__file__), os.path.exists(os.devnull)",
    "os.abort()",
    "import posix\nposix._exit(3)",
    "try:\n    endless(0)\nexcept RecursionError as error:\n    return str(error)",
    "text = 'x' * 4096\nwhile True:\n    text += text",
    "return bytes(600 << 20)",
]
LOCAL_TIMES = [
    "return str(datetime.now()), str(date.today()), str(datetime.now(timezone.utc)), str(datetime.now().astimezone())",
    "return datetime.now().timestamp(), str(datetime.fromtimestamp(0)), str(date.fromtimestamp(-1))",
    "return time.ctime(), time.strftime('%H:%M %z %Z'), time.mktime(time.localtime()), time.timezone, time.tzname",
]
LACKING = {
    "import threading\nthreading.Timer(0, int).start()": Lack(LackKind.THREADS),
    "import concurrent.futures as futures\nfutures.ThreadPoolExecutor().submit(int)": Lack(LackKind.THREADS),
    "import _thread\n_thread.start_new_thread(int, ())": Lack(LackKind.THREADS),
    "import signal\nsignal.alarm(0)": Lack(LackKind.FUNCTION, "signal.alarm"),
    "from os import pipe": Lack(LackKind.FUNCTION, "os.pipe"),
    "os.close(os.dup(1))": Lack(LackKind.FUNCTION, "os.dup"),
    "import importlib\nimportlib.import_module('ctypes')": Lack(LackKind.MODULE, "_ctypes"),
    "len(range(10**10))": Lack(LackKind.LARGE_SIZE),
    "import random\nrandom.sample(range(10**10), 3)": Lack(LackKind.LARGE_SIZE),
    "import itertools\nitertools.islice('ab', sys.maxsize)": Lack(LackKind.LARGE_SIZE),
    "'ab'.split('a', sys.maxsize)": Lack(LackKind.LARGE_SIZE),
}


def observe(sandbox, bodies, **settings):
    source = TOOLS + "".join(function(f"work_{at}", body) for at, body in enumerate(bodies))
    steps = [Step(Mode.CALL, f"work_{at}()", Limits(seconds=5), **settings) for at in range(len(bodies))]
    return {body: seen.outcome for body, seen in zip(bodies, sandbox.observe(program(source), steps), strict=True)}


def marked(seen):
    """All that a mark or a message rests on."""
    return {
        body: (it.ending, it.value, it.printed, it.error, it.blocked, it.limit, it.detail, it.exit_code, it.lacks)
        for body, it in seen.items()
    }


def test_outcomes_are_the_native_ones(sandbox, wasm_sandbox):
    settings = {"input": ("one", "two")}
    assert marked(observe(wasm_sandbox, ALIKE, **settings)) == marked(observe(sandbox, ALIKE, **settings))


def test_local_time_is_the_native_one(sandbox, wasm_sandbox):
    for now in ("2024-03-05T01:30:00+05:30", "2024-03-05T23:00:00-08:00", "2024-03-05T12:00:00"):
        native = observe(sandbox, LOCAL_TIMES, now=now)
        assert {each.ending for each in native.values()} == {Ending.RETURNED}
        assert marked(observe(wasm_sandbox, LOCAL_TIMES, now=now)) == marked(native)


def test_a_lack_is_reported_even_if_the_error_is_caught(wasm_sandbox):
    catching = [f"try:\n    exec({body!r})\nexcept Exception:\n    pass" for body in LACKING]
    seen = observe(wasm_sandbox, catching)
    assert dict(zip(LACKING, (each.lacks for each in seen.values()), strict=True)) == LACKING


def test_pytest_runs_in_a_guest(make_key, wasm_sandbox):
    suite = "import work\ndef test_right(tmp_path):\n    assert work.one() == 1\n"
    files = {"test_work.py": suite}
    [key] = make_key("tasks: [{id: t, marks: 2, pytest: test_work.py}]", "def one(): return 1", files).tasks
    step = suite_step(key.task, Source("test_work.py", suite + "def test_wrong():\n    assert work.one() == 2"))
    [seen] = wasm_sandbox.observe(program("def one(): return 1"), [step])
    assert ([test.failed for test in read_tests(seen.outcome)], seen.outcome.lacks) == ([False, True], None)


def test_a_sleep_is_not_computing_time(wasm_sandbox):
    [seen] = wasm_sandbox.observe(program("import time"), [Step(Mode.CALL, "time.sleep(0.2)", Limits(seconds=0.1))])
    assert seen.outcome.ending is Ending.RETURNED


def test_recursion_past_the_stack_is_told_in_plain_words(wasm_sandbox):
    body = "sys.setrecursionlimit(10**8)\nclass A:\n    __repr__ = lambda self: repr(self)\nrepr(A())"
    [outcome] = observe(wasm_sandbox, [body]).values()
    assert outcome.ending is Ending.CRASHED
    assert "a recursion that never ends" in ending_message(outcome, Limits(), ())
