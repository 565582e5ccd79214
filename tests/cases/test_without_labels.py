"""What must hold of any program, whatever its label."""

import random

import pytest

from .editing import Code, is_plain_python, plant, rename, steps
from .programs import samples

pytestmark = pytest.mark.thorough

# None of these gives a listed convention, whatever the step was.
SLIPS = ["-({})", "({}) * 3", "({}) + 1e-3", "({}) * 0.97", "abs({})"]
# Nothing but their names says what these were meant to compute.
FAULT_IS_IN_THE_NAMES = {
    "bad_stop_never.py",
    "momentum_reset_each_step.py",
    "pair_in_wrong_order.py",
    "predict_no_bias.py",
}


@pytest.mark.parametrize("sample", samples(lambda one: not one.seed and is_plain_python(one)))
def test_meaningless_names_never_reverse_a_verdict(sample, tmp_path):
    path = sample.copy(tmp_path)
    code = Code(path)
    rename(code)
    code.save(path)
    report, status = sample.checked(path)
    allowed = {2, *sample.statuses} if {0, 1} & {*sample.statuses} else {0, 1, 2}
    assert (status not in allowed) == (sample.name in FAULT_IS_IN_THE_NAMES), report


def trains_rightly(sample):
    return sample.statuses == (0,) and is_plain_python(sample) and steps(Code(sample.source))


@pytest.mark.parametrize("sample", samples(trains_rightly))
def test_a_slip_in_a_line_that_trains_never_conforms(sample, tmp_path):
    path = sample.copy(tmp_path)
    code = Code(path)
    pick = random.Random(sample.name).choice
    plant(pick(steps(code)), pick(SLIPS))
    code.save(path)
    report, _ = sample.checked(path)
    assert not report.conforms, path.read_text(encoding="utf-8")
