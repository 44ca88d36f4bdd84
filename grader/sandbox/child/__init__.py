"""What runs inside the sandbox: the standard library alone, on Python 3.9 or later (a course's own may be old).

Nothing here is trusted once a student's code has started. It only reports what happened; the parent enforces the
limits, and the kernel the confinement.
"""
