import pytest

from evidence.comparison import METHODS, score

pytestmark = [pytest.mark.thorough, pytest.mark.filterwarnings("ignore")]


@pytest.mark.parametrize("method", METHODS)
def test_a_method_tells_a_wrong_sign_from_correct_code(method):
    assert METHODS[method]("derivative", ()) is False
    assert METHODS[method]("derivative", ("gradient.sign",)) is True


def test_a_mistake_that_a_method_cannot_be_given_is_not_held_against_it():
    assert METHODS["check_grad"]("should_stop", ("stop.never",)) is None
    assert score([True, False, None]) == "1 of 2"
