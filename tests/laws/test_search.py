"""The fixed pool, and the search that `examples` adds to it."""

import numpy as np
from hypothesis import Phase, settings

import linreg_reference as reference
from linreg_spec import check

LAW = ["cost.matches-formula"]


def wrong_on_equal_targets(theta, X, y):
    """The pool has no such example, and Hypothesis is fond of them."""
    return reference.cost(theta, X, y) * (1 + (len(y) > 6 and np.ptp(y) == 0))


def test_the_search_finds_what_the_pool_does_not():
    assert check(cost=wrong_on_equal_targets, laws=LAW).conforms
    assert check(cost=wrong_on_equal_targets, laws=LAW, examples=500).verdict == "fails"


def test_the_search_adds_about_as_many_examples_as_were_asked_for():
    fixed, more = (check(cost=reference.cost, laws=LAW, examples=n).laws[0] for n in (0, 50))
    assert 45 <= more.examples - fixed.examples <= 60


def test_the_users_profile_changes_nothing():
    def example():
        report = check(cost=wrong_on_equal_targets, laws=LAW, examples=500)
        return report.laws[0].examples, report.laws[0].failures[0].example

    usual, profile = example(), settings.get_current_profile_name()
    settings.register_profile("odd", backend="hypothesis-urandom", phases=[Phase.explicit])
    settings.load_profile("odd")
    try:
        assert example() == usual
    finally:
        settings.load_profile(profile)
