"""The laws' mathematics in exact arithmetic, proved by machine. Rounding is no part of it."""

import pytest

from linreg_spec.laws import LAWS
from linreg_spec.laws.proved import PROVED
from tests.proofs import identities, inequalities
from tests.proofs.proving import Theorem


def theorems_in(module):
    return [value for value in vars(module).values() if isinstance(value, Theorem)]


every_theorem = pytest.mark.parametrize(
    "theorem",
    theorems_in(identities) + theorems_in(inequalities),
    ids=lambda theorem: theorem.statement.__name__,
)


@every_theorem
def test_it_is_proved(theorem):
    statement = theorem.statement()
    assert statement.is_proved()
    assert not statement.is_refuted()


@every_theorem
def test_its_wrong_control_is_refuted(theorem):
    wrong = theorem.statement(**theorem.control)
    assert wrong.is_refuted()
    assert not wrong.is_proved()


@pytest.mark.parametrize(
    ("part", "module"), [("identity", identities), ("inequality", inequalities)]
)
def test_the_specification_marks_just_the_laws_that_have_a_proof(part, module):
    marked = {law for law, proof in PROVED.items() if getattr(proof, part)}
    assert marked == {law for theorem in theorems_in(module) for law in theorem.laws}
    assert marked <= LAWS.keys()
