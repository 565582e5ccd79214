"""The implementation's side: load it, offer its definitions for roles, and answer calls.

It may run in another environment, so it needs only NumPy and Python 3.9, and its imports are
relative. It passes no judgement: the checker picks among its offers and computes the verdict.
"""
