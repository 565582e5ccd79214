"""One example for each chapter, as paragraphs and tables. The reference works out the numbers."""

from collections.abc import Iterator

import numpy as np

import linreg_reference as reference
from linreg_reference import methods
from linreg_spec.reports.textbook import example
from linreg_spec.reports.textbook.example import DOUBLED, ROWS, SCALED, show
from linreg_spec.reports.textbook.markdown import table

X, y, theta, m = ROWS.X, ROWS.y, ROWS.theta, ROWS.m
x, alpha, optimum = X[:, 1], 1 / ROWS.L, ROWS.optimum.floats()
H, b = (moment.floats() for moment in ROWS.moments)
r, J = reference.model(theta, X) - y, reference.cost(theta, X, y)
g = reference.derivative(theta, X, y)


def model() -> Iterator[str]:
    predictions = reference.model(theta, X)
    yield (
        f"Every chapter uses these {m} rows. X is a column of ones beside one feature x, so θ is "
        f"an intercept and a slope. Guess θ = {show(theta)}. The last row's prediction is then "
        f"{show(theta[0])}·1 + {show(theta[1])}·{show(x[-1])} = {show(predictions[-1])}."
    )
    yield table({"x": x, "target y": y, "prediction Xθ": predictions})


def cost() -> Iterator[str]:
    yield f"At θ = {show(theta)}, take each target from its prediction, and square what is left."
    yield table({"x": x, "residual r": r, "r²": r**2})
    yield f"The squares add up to {show(r @ r)}, so J = {show(r @ r)}/(2·{m}) = {show(J)}."


def derivative() -> Iterator[str]:
    yield f"At θ = {show(theta)}, weight each column of X by the residuals."
    yield table({"x": x, "r·1": r, "r·x": r * x})
    d = np.array([0, 1])
    above, below = (reference.cost(at, X, y) for at in (theta + d, theta - d))
    yield (
        f"The sums are {show(X.T @ r)}, so g = {show(X.T @ r)}/{m} = {show(g)}. To check it, move "
        f"the slope by 1 each way. The cost is {show(above)} at {show(theta + d)} and "
        f"{show(below)} at {show(theta - d)}, and half the difference is "
        f"{show((above - below) / 2)}: the second entry of g."
    )


def step() -> Iterator[str]:
    yield (
        f"H has the rows {show(H[0])} and {show(H[1])}, and the eigenvalues L = {show(ROWS.L)} "
        f"and {show(ROWS.mu)}. So the limit 2/L is {show(2 * alpha)}. Step from θ = {show(theta)}, "
        f"where J = {show(J)} and g = {show(g)}:"
    )
    after = {pace: reference.gradient_step(theta, g, pace * alpha) for pace in (1, 2, 3)}
    yield table(
        {
            "α": [pace * alpha for pace in after],
            "αL": list(after),
            "θ − αg": list(after.values()),
            "its cost": [reference.cost(at, X, y) for at in after.values()],
        }
    )


def stop() -> Iterator[str]:
    threshold = 0.04
    run = reference.fit(X, y, alpha, threshold, 100)
    yield (
        f"Start from zero, where the cost is {show(run.costs[0])}, with α = {show(alpha)} and "
        f"τ = {threshold}."
    )
    yield table(
        {"step": range(1, len(run.costs)), "cost": run.costs[1:], "fall": -np.diff(run.costs)}
    )
    yield (
        f"The last fall is below τ, so it stops at θ = {show(run.theta, 3)}. The optimum is "
        f"{show(optimum)}: a small fall shows that progress is slow, not that θ has arrived."
    )


def training() -> Iterator[str]:
    rho, steps = 1 - alpha * ROWS.mu, [0, 1, 2, 3, 10, 100]
    thetas = example.path(ROWS, 1, steps[-1])[steps]
    distances = np.linalg.norm(thetas - optimum, axis=1)
    yield (
        f"With L = {show(ROWS.L)}, μ = {show(ROWS.mu)} and α = 1/L, the factors 1 − αλ are "
        f"{show(1 - alpha * ROWS.L)} and ρ = {show(rho)}. The first step removes all of the error "
        f"in the steep direction. Each later one multiplies the distance to θ⋆ = {show(optimum)} "
        f"by ρ, so a digit takes about {np.log(0.1) / np.log(rho):.0f} steps."
    )
    yield table({"step": steps, "θ": thetas, "distance": distances})


def least_squares() -> Iterator[str]:
    left = reference.model(optimum, X) - y
    first, second = (
        f"{show(row[0])}·intercept + {show(row[1])}·slope = {show(value)}"
        for row, value in zip(H, b, strict=True)
    )
    yield f"The normal equations are {first} and {second}. They give θ⋆ = {show(optimum)}."
    yield table({"x": x, "residual r": left, "r·x": left * x})
    yield (
        f"The last two rows add up to Xᵀr = {show(X.T @ left)}, so the gradient is zero. The cost "
        f"that no line can remove is J⋆ = {show(reference.cost(optimum, X, y))}."
    )


def scaling() -> Iterator[str]:
    feature, new = DOUBLED.X[:, 1:], 8
    z, [mean], [deviation] = reference.zscore(feature)
    raw, scaled = DOUBLED.optimum.floats(), SCALED.optimum.floats()
    new_z = (new - mean) / deviation
    yield (
        f"Measure x in units half as large. Its mean is then {show(mean)} and its deviation "
        f"{show(deviation)}."
    )
    minmax = reference.minmax(feature).scaled
    yield table({"x": feature[:, 0], "z-score": z[:, 0], "min-max": minmax[:, 0]})
    yield (
        f"Z-scoring takes L/μ from {show(DOUBLED.condition, 2)} to {show(SCALED.condition)}, and "
        f"θ⋆ from {show(raw)} to {show(scaled)}. A new row with x = {new} has z = {show(new_z)}, "
        f"and both predict the same: {show(raw[0])} + {show(raw[1])}·{new} = "
        f"{show(raw @ [1, new])} and {show(scaled[0])} + {show(scaled[1])}·{show(new_z)} = "
        f"{show(scaled @ [1, new_z])}."
    )


def hygiene() -> Iterator[str]:
    after, whole = reference.gradient_step(theta, g, alpha), theta.astype(int)
    whole[:] = after
    yield (
        f"A step from θ = {show(theta)} leads to {show(after)}. Code that writes this into the "
        "caller's array has moved the start of the next call. If that array holds integers, it "
        f"also gets {show(whole)}, with no error."
    )


def conventions() -> Iterator[str]:
    names, factors = ["half mean", "mean", "half sum", "sum"], np.array([1, 2, m, 2 * m])
    yield (
        f"At θ = {show(theta)}, four sound programs report four costs. Each takes the same step, "
        "if its rate is divided by its factor."
    )
    yield table(
        {
            "factor": factors,
            "cost": factors * J,
            "gradient": np.outer(factors, g),
            "rate": alpha / factors,
        },
        names,
    )


def runs() -> Iterator[str]:
    rate, steps = 0.01, 100
    ends = reference.fit(X, y, rate, 0, steps).theta
    away = np.linalg.norm(ends - optimum) / np.linalg.norm(optimum)
    yield (
        f"A script takes {steps} steps from zero at α = {rate}. Every step is true, and the rate "
        f"is well below 2/L = {show(2 * alpha)}. Yet it ends at {show(ends, 3)}, which is "
        f"{away:.0%} away from θ⋆ = {show(optimum)}: right code, stopped too soon."
    )


def rows() -> Iterator[str]:
    batches = {"rows 1, 2": [0, 1], "rows 3, 4": [2, 3], "row 5": [4]}
    slopes = np.array(
        [reference.derivative(theta, X[batch], y[batch]) for batch in batches.values()]
    )
    sizes = np.array([len(batch) for batch in batches.values()])
    yield f"At θ = {show(theta)}, take the gradient on batches of 2. The last is short."
    yield table({"rows": sizes, "gradient": slopes}, list(batches))
    yield (
        f"They disagree, and the first even points the other way. Weighted by their rows they add "
        f"up to {show(sizes @ slopes)}, which over {m} is g = {show(g)}."
    )


def penalty() -> Iterator[str]:
    strengths = [0, 0.25, 1, 4]
    yield (
        f"At θ = {show(theta)} and λ = 1, ridge on the slope adds {show(theta[1])}²/2 to "
        f"J = {show(J)}, which makes {show(methods.ridge_cost(theta, X, y, 1))}. "
        f"It turns g = {show(g)} into {show(methods.ridge_derivative(theta, X, y, 1))}. The "
        "stronger it is, the flatter the line at which descent ends:"
    )
    ends = [methods.ridge_solve(X, y, strength) for strength in strengths]
    yield table(
        {"λ": strengths, "θ⋆": ends, "plain cost": [reference.cost(at, X, y) for at in ends]}
    )


def rules() -> Iterator[str]:
    rate, steps = 0.1, [1, 2, 3]
    first = reference.derivative(0 * theta, X, y)
    yield (
        f"Start from zero, where g = {show(first)}, with α = {rate} and the constants above. The "
        f"optimum is {show(optimum)}. These are θ after each step."
    )
    named = {
        "heavy ball": methods.momentum,
        "Nesterov": methods.nesterov,
        "AdaGrad": methods.adagrad,
        "RMSprop": methods.rmsprop,
        "Adam": methods.adam,
        "clipped": methods.clipped,
    }
    paths = {name: [fit(X, y, rate, k) for k in steps] for name, fit in named.items()}
    yield table({"step": steps, **paths})
    yield (
        "Momentum starts with the plain step, and then gathers speed until it overshoots. AdaGrad "
        "and Adam first move each parameter by α, however large its gradient is."
    )


def schedule() -> Iterator[str]:
    k = np.arange(4)
    yield f"With α = {show(alpha)} and d = 1, a schedule divides the first rate by 1 + k."
    yield table(
        {
            "k": k,
            "rate": alpha / (1 + k),
            "θ after the step": [methods.scheduled(X, y, alpha, n + 1, 1) for n in k.tolist()],
            "the rate if it compounds": alpha / np.cumprod(1 + k),
        }
    )


def polynomial() -> Iterator[str]:
    rate = 0.01
    yield "At degree 2, X gains a column of squares. The model is still linear in θ."
    yield table({"x": x, "x²": x**2, "y": y})
    yield (
        f"From zero, a step moves by α times the mean of y times each column. At α = {rate} that "
        f"gives θ = {show(methods.polynomial(x, y, rate, 1, 2))}."
    )
