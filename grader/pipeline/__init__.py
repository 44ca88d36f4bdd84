"""From a student's attempts to their final result, with no file output. Start reading at `submission.py`."""
