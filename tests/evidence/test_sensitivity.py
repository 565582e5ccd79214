import pytest

from evidence.sensitivity import PROMISED, off_by, verdict

pytestmark = pytest.mark.thorough


@pytest.mark.parametrize("role", off_by(1))
def test_a_relative_error_of_1e_10_is_caught(role):
    assert verdict(role, PROMISED) == "fails"
