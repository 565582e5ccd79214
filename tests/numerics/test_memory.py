from dataclasses import replace
from itertools import count

import numpy as np

from linreg_spec.numerics import oracle
from linreg_spec.numerics.memory import Memory
from linreg_spec.numerics.problem import Problem


def answers(values, size=1024):
    """For each value in turn, the number of the piece of work that answered for it."""
    memory, work = Memory(size), count().__next__
    return [memory.recall(work, value) for value in values]


def test_equal_values_share_their_work():
    assert answers([np.ones(2), 3.0, np.ones(2), 3.0]) == [0, 1, 0, 1]


def test_a_shape_a_dtype_a_type_or_the_sign_of_a_zero_makes_another_value():
    zeros = np.zeros(2)
    values = [zeros, zeros[:, None], zeros.astype(int), -zeros, 1, 1.0]
    assert answers(values) == list(range(len(values)))


def test_it_forgets_what_was_used_least_lately():
    assert answers("abacab", size=2) == [0, 1, 0, 2, 0, 3]


def test_a_large_table_is_not_kept():
    X = np.ones((5001, 2))
    assert answers([X, X, *[Problem(X, X[:, 0], X[0])] * 2]) == [0, 1, 2, 3]


def test_each_part_of_a_problem_counts():
    problem = Problem(np.array([[1.0]]), np.array([1.0]), np.array([3.0]))
    others = [problem.at(np.array([5.0])), replace(problem, X=-problem.X, y=-3 * problem.y)]
    others += [replace(problem, X=-problem.X), replace(problem, y=0 * problem.y)]
    assert [oracle.cost(one).value for one in (problem, *others)] == [2, 8, 0, 8, 4.5]
