"""One case doesn't change the next, although they share an interpreter where they can."""

import pytest

from grader.model.observation import Ending
from grader.model.spec import Limits
from tests.helpers.running import function, outcomes

# What a case imports, what it leaves behind, and an expression that would show it.
TRACES = {
    "a global": ("", "globals()['kept'] = 1", "'kept' in globals()"),
    "a new builtin": ("builtins", "builtins.kept = 1", "hasattr(builtins, 'kept')"),
    "a patched builtin": ("builtins", "builtins.abs = str", "abs(-1)"),
    "a deleted builtin": ("builtins", "del builtins.abs", "abs(-1)"),
    "a patched module": ("math", "math.pi = 3", "math.pi"),
    "a name in a module": ("math", "math.kept = 1", "hasattr(math, 'kept')"),
    "a patched submodule": ("os.path", "os.path.sep = '!'", "os.path.sep"),
    "a patched library class": ("fractions", "fractions.Fraction.__str__ = lambda _: ''", "str(fractions.Fraction())"),
    "a replaced module": ("sys", "sys.modules['math'] = sys", "__import__('math').__name__"),
    "the decimal context": ("decimal", "decimal.getcontext().prec = 2", "str(decimal.Decimal(1) / 3)"),
    "decimal's defaults": ("decimal", "decimal.DefaultContext.prec = 2", "str(decimal.Decimal(1) / 3)"),
    "the random state": ("random", "random.seed(9)", "random.random()"),
    "numpy's options": ("numpy", "numpy.set_printoptions(precision=1)", "str(numpy.array([1 / 3]))"),
    "the working folder": ("os", "os.mkdir('d'); os.chdir('d')", "os.listdir()[0]"),
    "a file": ("os", "open('kept', 'w').close()", "len(os.listdir())"),
    "its own source": ("", "open('work.py', 'w').close()", "len(open('work.py').read())"),
    "the environment": ("os", "os.environ['KEPT'] = '1'", "os.getenv('KEPT')"),
    "the umask": ("os", "os.umask(0o777)", "open('f', 'w').close() or os.stat('f').st_mode"),
    "a closed stdout": ("sys", "sys.stdout.close()", "print('shown')"),
    "a replaced stdout": ("sys, io", "sys.stdout = io.StringIO()", "print('shown')"),
    "a closed descriptor 1": ("os", "os.close(1)", "print('shown')"),
    "a redirected descriptor 1": ("os", "os.dup2(os.open(os.devnull, os.O_RDWR), 1)", "print('shown')"),
    "a closed stderr": ("sys", "sys.stderr.close()", "print('aside', file=sys.stderr)"),
    "open descriptors": ("os", "[os.open('work.py', 0) for _ in range(40)]", "len([os.dup(0) for _ in range(40)])"),
    "a thread": (
        "threading, time",
        "threading.Thread(target=time.sleep, args=[5], daemon=True).start()",
        "threading.active_count()",
    ),
    "a timer": ("signal", "signal.alarm(50)", "signal.alarm(0)"),
    "a big global": ("", "globals()['kept'] = bytes(300 << 20)", "len(bytes(300 << 20))"),
    "a big cycle": ("", "kept = [bytes(300 << 20)]; kept.append(kept)", "len(bytes(300 << 20))"),
    "the recursion limit": ("sys", "sys.setrecursionlimit(100)", "sys.getrecursionlimit()"),
    "the longest integer": ("sys", "sys.set_int_max_str_digits(0)", "sys.get_int_max_str_digits()"),
    "the import path": ("sys", "sys.path.clear()", "__import__('colorsys').__name__"),
    "a tracer": ("sys", "sys.settrace(lambda *_: None)", "sys.gettrace() is None"),
    "warning filters": ("warnings", "warnings.simplefilter('error')", "warnings.warn('careful')"),
    "a disabled collector": ("gc", "gc.disable()", "gc.isenabled()"),
}


@pytest.mark.parametrize("name", TRACES)
def test_a_case_leaves_no_trace_on_the_next(sandbox, name):
    imports, leave, look = TRACES[name]
    source = (f"import {imports}\n" if imports else "") + function("leave", leave)
    [alone] = outcomes(sandbox, source, [look], Limits(seconds=5))
    _, after = outcomes(sandbox, source, ["leave()", look], Limits(seconds=5))
    assert alone.ending is Ending.RETURNED
    assert after == alone
