"""Python's side of a check: confine the code, run it, record what it does, and call it again.

It reports facts and never a judgement. It needs only NumPy and Python 3.9, and imports nothing else
of ours, because `--python` may run it in another environment.
"""
