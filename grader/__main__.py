"""`python -m grader` is the `grader` command."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working folder first on the path, where a student's random.py would replace Python's own.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():
        del sys.path[0]

    from grader.cli.main import main

    main()
