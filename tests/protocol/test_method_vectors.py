import numpy as np
import pytest

from evidence.methods import rewrites
from linreg_reference import methods
from linreg_spec.mistakes import METHOD_MISTAKES
from linreg_spec.numerics.precision import PRECISIONS
from tests.laws.wrong_methods import EDITS, edited

from .test_vectors import DOCUMENTS, passes

CASES = {document["method"]: document["cases"] for document in DOCUMENTS if "method" in document}
# They need a shuffle, another start, a schedule over batches, or a clip of each entry.
NOT_CASES = {
    "rows.targets-apart",
    "penalty.computed-once",
    "schedule.restarts",
    "clipping.one-side",
}


@pytest.fixture(autouse=True)
def unshuffled(monkeypatch):
    """No two languages share a generator, so the vectors take the rows in order."""

    class InOrder:
        permutation = staticmethod(np.arange)

    monkeypatch.setattr(np.random, "default_rng", lambda seed: InOrder)


def failed(code, name, precision="float64"):
    cases = CASES[name]
    return [c["id"] for c in cases if not passes(lambda *a: {"theta": code(*a)}, c, precision)]


def code_for(name, module):
    return getattr(module, "minibatch" if name == "stochastic" else name)


@pytest.mark.parametrize("name", CASES)
def test_the_reference_and_its_rewrite_pass(name):
    assert failed(code_for(name, methods), name) == []
    for precision in PRECISIONS:
        assert failed(code_for(name, rewrites), name, precision) == []


@pytest.mark.parametrize("mistake", sorted(EDITS.keys() - NOT_CASES))
def test_each_mistake_fails_the_cases_that_expose_it(mistake):
    name, *edits = EDITS[mistake]
    exposing = {case["id"] for case in CASES[name] if mistake in case["exposes"]}
    assert exposing
    assert exposing <= set(failed(edited(name, *edits), name))


def test_only_the_listed_mistakes_escape():
    exposed = {id for cases in CASES.values() for case in cases for id in case["exposes"]}
    assert METHOD_MISTAKES.keys() - exposed == NOT_CASES
