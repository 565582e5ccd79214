"""Each mistake in a method, as an edit to the reference's code."""

import inspect

from linreg_reference import methods

_PENALTY = "penalty * np.append(0, np.sign(theta[1:]))"
_MEAN = "mean / (1 - beta1**t)"
_SIZE = "np.sqrt(squares / (1 - beta2**t))"
# The function to edit, and then each text with its replacement.
EDITS = {
    "rows.divided-by-all": ("minibatch", ("y[rows])", "y[rows]) * len(rows) / len(y)")),
    "rows.targets-apart": ("minibatch", ("y[rows]", "y[first : first + batch_size]")),
    "rows.every-target": ("minibatch", ("y[rows]", "np.full(len(rows), y.mean())")),
    "method.sign": ("momentum", ("theta - alpha", "theta + alpha")),
    "penalty.sign": ("lasso", ("+ slope", "- slope")),
    "penalty.summed": ("lasso", ("+ slope", "+ slope.sum()")),
    "penalty.computed-once": (
        "lasso",
        (f"        slope = {_PENALTY}\n", ""),
        ("np.zeros(X.shape[1])", f"np.linspace(1, -1, X.shape[1]) / 64\n    slope = {_PENALTY}"),
    ),
    "penalty.size-for-sign": ("lasso", ("np.sign", "np.abs")),
    "penalty.without-the-rate": ("lasso", (" + slope)", ") - slope")),
    "momentum.forgotten": ("momentum", ("beta * velocity", "beta * 0")),
    "momentum.sign": ("momentum", ("beta * velocity", "-beta * velocity")),
    "momentum.rate-twice": ("momentum", ("+ derivative", "+ alpha * derivative")),
    "adam.uncorrected": ("adam", (_MEAN, "mean"), (_SIZE, "np.sqrt(squares)")),
    "adam.count-stuck": ("adam", ("**t", "")),
    "adam.count-ahead": ("adam", ("**t", "**(t + 1)")),
    "adam.corrections-kept": (
        "adam",
        (_MEAN, "mean"),
        (f"size = {_SIZE}", f"mean = {_MEAN}; squares /= 1 - beta2**t; size = np.sqrt(squares)"),
    ),
    "adam.betas-swapped": ("adam", ("    for t", "    beta1, beta2 = beta2, beta1\n    for t")),
    "adaptive.no-root": ("adagrad", ("np.sqrt(squares)", "squares")),
    "adagrad.forgotten": ("adagrad", ("squares + g**2", "g**2")),
    "schedule.compounds": (
        "scheduled",
        ("theta = theta - alpha / (1 + decay * k)", "alpha /= 1 + decay * k; theta -= alpha"),
    ),
    "schedule.restarts": (
        "minibatch",
        ("alpha *", "alpha / (1 + 0.125 * (first // batch_size)) *"),
    ),
    "clipping.one-side": (
        "clipped",
        ("g * limit / max(limit, float(np.linalg.norm(g)))", "np.minimum(g, limit)"),
    ),
    "clipping.always-rescales": (
        "clipped",
        ("max(limit, float(np.linalg.norm(g)))", "np.linalg.norm(g)"),
    ),
}


def edited(name, *edits):
    source, scope = inspect.getsource(getattr(methods, name)), dict(vars(methods))
    for right, wrong in edits:
        assert right in source
        source = source.replace(right, wrong)
    exec(source, scope)
    return scope[name]
