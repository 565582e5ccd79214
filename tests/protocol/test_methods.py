"""A driver whose `fit` takes a batch size, a penalty or a momentum."""

import pytest

from linreg_spec.checking.session import Session
from linreg_spec.checking.settings import Settings

from . import driver
from .test_sound_drivers import validator

LAWS = {
    "batch_size": "rows.each-step-is-exact",
    "penalty": "penalty.each-step-holds-it",
    "momentum": "rules.momentum-follows-its-recurrence",
}
ASKED = ["training.first-steps", *LAWS.values()]


def greeting(*settings):
    return {"roles": ["fit"], "fit_takes": ["alpha", "max_iterations", *settings]}


def passed(report):
    return {law.id for law in report.laws if law.outcome == "passed"}


@pytest.mark.parametrize("setting", LAWS)
def test_a_setting_is_checked_off_and_on_and_fits_the_schema(setting, converse):
    sent = {}

    def send(request, reply):
        sent[request["args"].get(setting)] = request
        return reply

    report = converse(greeting(setting), send, laws=ASKED)
    assert report.conforms, report.summary
    assert passed(report) == {"training.first-steps", LAWS[setting]}
    for request in sent.values():
        validator().validate(request)


def test_a_real_program_takes_all_three(command):
    report = Session(Settings(laws=ASKED)).check_program(command(f"serve(**{greeting(*LAWS)})"))
    assert report.conforms, report.summary
    assert passed(report) == set(ASKED)
    assert {"minibatch", "ridge", "momentum"} in [set(one.methods) for one in report.bindings]


@pytest.mark.parametrize("setting", ["penalty", "momentum"])
def test_a_wrong_sign_is_named(setting, converse):
    def send(request, reply):
        if request["call"] == "fit":
            request["args"][setting] *= -1
        return driver.answer(request, greeting(setting))

    report = converse(greeting(setting), send, laws=ASKED)
    assert {(law.id, one.diagnosis.mistake) for law, one in report.failures("error")} == {
        (LAWS[setting], f"{setting}.sign")
    }


def test_a_setting_that_is_ignored_does_not_conform(converse):
    def send(request, reply):
        if request["call"] == "fit":
            request["args"]["penalty"] = 0
        return driver.answer(request, greeting("penalty"))

    report = converse(greeting("penalty"), send, laws=ASKED)
    assert report.verdict == "not checked"
    assert "another value of `penalty`" in report.summary


def test_a_generator_that_is_not_seeded_is_not_blamed(command):
    unseeded = "rng = np.random.default_rng(0)\nnp.random.default_rng = lambda seed: rng\n"
    program = command(f"{unseeded}serve(**{greeting('batch_size')})")
    report = Session(Settings(laws=ASKED)).check_program(program)
    assert report.verdict == "not checked"
    assert "another value of `batch_size`" in report.summary
