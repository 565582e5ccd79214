"""A sound program, with hooks by which a test gives it one fault or quirk."""

import json
import sys

import numpy as np

import linreg_reference as reference
from linreg_reference.methods import ridge_derivative
from linreg_spec.numerics.json_numbers import plain


def _solve(X, y):
    return {"theta": np.linalg.lstsq(X, y, rcond=None)[0]}


def _predict(X, y, X_new):
    theta = _solve(X, y)["theta"]
    return {"theta": theta, "predictions": X_new @ theta}


def _descent_step(theta, X, y, alpha):
    return theta - alpha * reference.derivative(theta, X, y)


def _fit(X, y, alpha, max_iterations, threshold=0, **settings):
    if not settings:
        return reference.fit(X, y, alpha, threshold, max_iterations)
    size, beta = int(settings.get("batch_size", len(y))), settings.get("momentum", 0)
    # Seeded at each call, so that a run of k epochs is the start of a run of k + 1.
    theta, velocity, rng = np.zeros(X.shape[1]), 0, np.random.default_rng(0)
    for _ in range(max_iterations):
        for rows in np.split(rng.permutation(len(y)), range(size, len(y), size)):
            gradient = ridge_derivative(theta, X[rows], y[rows], settings.get("penalty", 0))
            velocity = beta * velocity + gradient
            theta = theta - alpha * velocity
    return {"theta": theta}


FUNCTIONS = vars(reference) | {
    "fit": _fit,
    "solve": _solve,
    "predict": _predict,
    "descent_step": _descent_step,
    "echo": lambda value: value,
}


def answer(request, greeting):
    if request["call"] == "hello":
        return {"id": request["id"], "result": {"protocol": 1} | greeting}
    args = {
        name: value if name == "max_iterations" else np.array(value, dtype=float)[()]
        for name, value in request["args"].items()
    }
    try:
        with np.errstate(all="ignore"):
            result = FUNCTIONS[request["call"]](**args)
    except ArithmeticError as error:
        return {"id": request["id"], "error": str(error)}
    named = result._asdict() if isinstance(result, tuple) else result
    return {"id": request["id"], "result": plain(named)}


def say(reply):
    print(json.dumps(reply), flush=True)


def serve(send=lambda call, reply: say(reply), **greeting):
    print("ready", file=sys.stderr, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        send(request["call"], answer(request, {"roles": ["cost"]} | greeting))


def each_number(value, change):
    if isinstance(value, dict):
        return {key: each_number(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [each_number(item, change) for item in value]
    return change(value) if isinstance(value, float) or value in NOT_FINITE else value


NOT_FINITE = ("NaN", "Infinity", "-Infinity")
