"""The confinement does no harm to ordinary coursework, and says what it refuses."""

import pytest

from grader.judge.endings import not_allowed
from grader.model.observation import Ending
from tests.helpers.running import function, outcomes

COURSEWORK = {
    "random": """
        import random, secrets, uuid
        deck = list(range(52))
        random.shuffle(deck)
        assert sorted(deck) == list(range(52)) != deck and secrets.token_hex(4) and uuid.uuid4()
        return str(deck)
    """,
    "decimal": """
        import decimal, fractions, statistics
        assert str(decimal.Decimal(1) / 3) == '0.' + '3' * 28
        decimal.getcontext().prec = 3
        assert str(decimal.Decimal(2) / 3) == '0.667'
        assert statistics.mean([fractions.Fraction(1, 2), 1]) == 0.75
    """,
    "datetime": """
        import calendar, datetime, time
        assert datetime.datetime.strptime('29 Feb 2024', '%d %b %Y').strftime('%A') == 'Thursday'
        assert datetime.datetime.now().astimezone().year > 2020 and calendar.monthrange(2024, 2)[1] == 29
        time.sleep(0.001)
    """,
    "zoneinfo": """
        import datetime, zoneinfo
        assert datetime.datetime(2025, 7, 1, tzinfo=zoneinfo.ZoneInfo('Europe/London')).tzname() == 'BST'
    """,
    "re": r"""
        import re, unicodedata
        assert re.sub(r'(\w+) (\w+)', r'\2 \1', 'café noir') == 'noir café'
        assert unicodedata.name('é').endswith('ACUTE') and '学'.encode('shift_jis')
    """,
    "csv": """
        import csv
        with open('a.csv', 'a', newline='') as file:
            csv.writer(file).writerows([['a', 'b'], ['é, è', 2]])
        assert list(csv.DictReader(open('a.csv', newline=''))) == [{'a': 'é, è', 'b': '2'}]
    """,
    "json": """
        import json
        with open('a.json', 'x') as file:
            json.dump({'a': [1, None]}, file, indent=2)
        assert json.load(open('a.json')) == {'a': [1, None]}
    """,
    "pathlib": """
        from pathlib import Path
        Path('a/b').mkdir(parents=True)
        Path('a/b/c.txt').write_text('c')
        Path('a/b/c.txt').rename('a/d.txt').touch()
        assert [path.read_text() for path in Path.cwd().resolve().rglob('*.txt')] == ['c']
        assert 'def work' in Path(__file__).read_text() and Path.home().is_dir()
    """,
    "emptying files": """
        import os, pathlib
        path = pathlib.Path('a.txt')
        path.write_text('a long text')
        path.write_text('abcdef')
        os.truncate(path, 4)
        assert path.read_text() == 'abcd'
        with open(path, 'r+') as file:
            file.truncate(3)
            os.truncate(file.fileno(), 2)
        os.truncate(path='a.txt', length=3)
        assert path.read_text() == 'ab\\0' and os.truncate in os.supports_fd
        os.close(os.open(path, os.O_CREAT | os.O_TRUNC))
        assert path.read_text() == '' == open(os.devnull, 'w+').read()
    """,
    "moving files": """
        import os, pathlib, shutil
        os.makedirs('a/b/c')
        os.mkdir('d')
        with open('one', 'w') as file:
            file.write('still ')
            file.flush()
            os.rename('one', 'a/b/c/one')
            file.write('open')
        pathlib.Path('d/two').write_text('replaced')
        pathlib.Path('a/b/c/one').replace('d/two')
        os.replace('d/two', 'a/b/c/three', dst_dir_fd=os.open('.', os.O_RDONLY))
        os.chdir('a/b/c')
        os.rename('../../b', '../../../d/b')
        assert os.getcwd().endswith('/d/b/c') and open('three').read() == 'still open'
        os.chdir('../../..')
        shutil.move('d/b', 'a')
        os.renames('a/b/c/three', 'e/f/four')
        assert sorted(map(str, pathlib.Path().glob('?/**/*'))) == ['e/f', 'e/f/four'] and not os.path.exists('a')
    """,
    "slips with files": """
        import os
        os.makedirs('a/full/inner')
        os.mkdir('b')
        open('a/file', 'w').close()
        open('b/other', 'w').close()
        moves = ['absent a/x', 'a/file absent/x', 'a/file b', 'a/full b', 'a/full b/other', 'a a/full/a']
        slips = [(os.rename, *move.split()) for move in moves]
        slips += [(os.truncate, 'absent', 0), (os.truncate, 'a', 0), (os.truncate, 'a/file', -1), (os.open, 'x', 0)]
        for function, *arguments in slips:
            try:
                function(*arguments)
            except OSError as error:
                print(repr(error), error)
            else:
                raise AssertionError(arguments)
        print(sorted((folder, sorted(files)) for folder, _, files in os.walk('.')))
    """,
    "tempfile": """
        import os, tempfile
        with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile(dir=folder) as named:
            assert os.path.exists(named.name)
        with tempfile.TemporaryFile() as file:
            file.write(b'x' * 5000)
            file.seek(4999)
            assert file.read() == b'x' and not os.path.exists(folder)
    """,
    "threading": """
        import concurrent.futures, queue, threading
        results, barrier = queue.Queue(), threading.Barrier(60)
        threads = [threading.Thread(target=lambda: results.put(barrier.wait())) for _ in range(60)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        assert sorted(results.queue) == list(range(60))
        with concurrent.futures.ThreadPoolExecutor() as pool:
            assert list(pool.map(abs, [-1, -2])) == [1, 2]
    """,
    "asyncio": """
        import asyncio
        async def main():
            return await asyncio.gather(asyncio.wait_for(asyncio.sleep(0.001, 1), 5), asyncio.to_thread(abs, -2))
        assert asyncio.run(main()) == [1, 2]
    """,
    "sqlite3": """
        import sqlite3
        for mode in ('delete', 'wal'):
            with sqlite3.connect(mode + '.db') as one:
                one.executescript(f'pragma journal_mode={mode}; create table t(a); insert into t values (1), (2);')
            assert sqlite3.connect(mode + '.db').execute('select sum(a) from t').fetchone() == (3,)
    """,
    "doctest": """
        '''
        >>> 1 + 1
        2
        >>> 1 + 1
        3
        '''
        import doctest, sys
        assert tuple(doctest.testmod(sys.modules[__name__])) == (1, 2)
    """,
    "unittest": """
        import unittest, unittest.mock
        class Tests(unittest.TestCase):
            def test_typed(self):
                with unittest.mock.patch('builtins.input', return_value='7'):
                    self.assertEqual(input(), '7')
            def test_fails(self):
                self.fail()
        result = unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Tests))
        assert (result.testsRun, len(result.failures), result.errors) == (2, 1, [])
    """,
    "numpy": """
        import numpy as np
        matrix = np.random.rand(200, 200) + 200 * np.eye(200)
        np.save('m.npy', matrix)
        assert np.allclose(np.linalg.inv(np.load('m.npy', mmap_mode='r')) @ matrix, np.eye(200))
        return matrix[0, 0]
    """,
    "shutil": """
        import os, shutil
        os.mkdir('a')
        shutil.copy(__file__, 'a/one.py')
        shutil.copy2('a/one.py', 'a/two.py')
        shutil.move(shutil.copytree('a', 'b'), 'c')
        shutil.rmtree('a')
        shutil.unpack_archive(shutil.make_archive('z', 'zip', 'c'), 'd')
        assert open('d/two.py').read() == open(__file__).read() and shutil.get_terminal_size()
    """,
    "pickle and dataclasses": """
        import copy, dataclasses, pickle, shelve
        global Point
        @dataclasses.dataclass(order=True)
        class Point:
            x: 'int'
            tags: list = dataclasses.field(default_factory=list)
        assert pickle.loads(pickle.dumps(Point(1, ['a']))) == copy.deepcopy(Point(1, ['a'])) < Point(2)
        with shelve.open('shelf') as shelf:
            shelf['p'] = Point(3)
        assert dataclasses.asdict(shelve.open('shelf')['p']) == {'x': 3, 'tags': []}
    """,
    "logging and friends": """
        import gzip, hashlib, logging, mimetypes, os, platform
        logging.basicConfig(filename='log.txt', format='%(message)s')
        logging.warning('noted')
        assert open('log.txt').read() == 'noted\\n' and gzip.decompress(gzip.compress(b'a')) == b'a'
        assert hashlib.md5(b'').hexdigest().startswith('d41d') and mimetypes.guess_type('a.html')[0] == 'text/html'
        assert platform.system() and os.cpu_count()
    """,
    "recursion 950 deep": """
        import concurrent.futures, functools
        def depth(n):
            return n and 1 + depth(n - 1)
        @functools.lru_cache(None)
        def through_c(n):
            return n and 1 + through_c(n - 1)
        assert depth(950) == 950
        with concurrent.futures.ThreadPoolExecutor() as pool:
            assert pool.submit(depth, 950).result() == 950 and pool.submit(through_c, 450).result() == 450
    """,
}


@pytest.mark.parametrize("name", COURSEWORK)
def test_coursework_runs_alike_in_every_case(sandbox, name):
    seen = outcomes(sandbox, function("work", COURSEWORK[name]), ["work()"] * 3)
    assert [(each.ending, each.error, each.blocked) for each in seen] == [(Ending.RETURNED, None, None)] * 3
    assert len({(each.value, each.printed) for each in seen}) == 1


def test_libraries_share_one_child(sandbox):
    names = ["random", "decimal", "zoneinfo", "re", "csv", "json", "pathlib", "sqlite3", "numpy"]
    source = "import os\n" + "".join(function(f"work_{name}", COURSEWORK[name]) for name in names)
    seen = outcomes(sandbox, source, [f"work_{name}() and 0 or os.getpid()" for name in names * 2])
    assert {each.ending for each in seen} == {Ending.RETURNED}
    assert len({each.value for each in seen}) == 1


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("import multiprocessing\nmultiprocessing.Pool(1)", "other programs or processes"),
        (
            "import concurrent.futures as futures\nfutures.ProcessPoolExecutor(1).submit(int)",
            "other programs or processes",
        ),
        ("import os\nos.popen('true')", "other programs or processes"),
        ("import socket\nsocket.socket()", "use the network"),
        ("open('../data.txt', 'w')", "its own folder"),
        ("import pathlib\npathlib.Path('../out').mkdir()", "its own folder"),
    ],
)
def test_an_innocent_attempt_is_told_what_is_not_allowed(sandbox, body, says):
    [outcome] = outcomes(sandbox, function("work", body), ["work()"])
    assert outcome.ending is Ending.RAISED
    assert says in not_allowed(outcome)
