"""Why a run ended as it did, and what to change, in plain sentences."""

import numpy as np

from linreg_reference.descent import Array
from linreg_spec.fitting.descent import MOST_STEPS
from linreg_spec.fitting.model import Fitted
from linreg_spec.fitting.phrases import counted, listed

NEARLY_COLLINEAR = 1e4


def explain_run(fitted: Fitted) -> list[str]:
    """Nothing, if descent converged."""
    if fitted.converged:
        return []
    limit = fitted.spectrum.max_stable_alpha
    if fitted.alpha >= limit:
        return [
            f"The rate {fitted.alpha:g} diverges: on this data, with scaling "
            f"'{fitted.settings.scaling}', it must be below {limit:.3g}. "
            f"Leave out --alpha to take the safe rate {fitted.spectrum.safe_alpha:.3g}."
        ]
    sentences = [_distance(fitted), _cause(fitted), *_remedies(fitted)]
    if fitted.descent.foreseen:
        sentences += ["The steps were not taken: the curvature of the cost shows where they lead."]
    return sentences


def explain_columns(fitted: Fitted) -> list[str]:
    """Name the constant and the collinear columns."""
    names, solution = fitted.parameter_names, fitted.solution
    constant = [fitted.data.features[j] for j in fitted.moments.constant_features()]
    notes = []
    if constant:
        effect = " A constant adds nothing to the intercept." if fitted.settings.intercept else ""
        notes.append(f"Constant: {listed(constant)}.{effect}")
    if not np.ptp(fitted.data.y):
        notes.append(f"The target {fitted.data.target} is constant, so R² is undefined.")
    collinear = _involved(names, solution.free_directions, share=1e-6)
    if collinear := [name for name in collinear if name not in constant]:
        notes.append(
            f"Collinear: {listed(collinear)}. Many sets of coefficients fit equally well, and "
            "these are one of them. Leave out a column that the others determine."
        )
    flat = (solution.singular_values[0] / solution.singular_values) ** 2 > NEARLY_COLLINEAR
    if nearly := _involved(names, solution.directions[flat], share=0.1):
        notes.append(f"Nearly collinear: {listed(nearly)}. This slows descent under any scaling.")
    return notes


def _involved(names: list[str], directions: Array, share: float) -> list[str]:
    weights = np.linalg.norm(directions, axis=0)
    return [name for name, weight in zip(names, weights, strict=True) if weight > share]


def _distance(fitted: Fitted) -> str:
    worst = int(fitted.solution.errors(fitted.coefficients).argmax())
    found, best = fitted.coefficients[worst], fitted.solution.nearest(fitted.coefficients)[worst]
    return (
        f"Furthest from the optimum is {fitted.parameter_names[worst]}: "
        f"{found:.8g} for {best:.8g}, off by {abs(found - best):.3g}."
    )


def _cause(fitted: Fitted) -> str:
    match fitted.descent.ending:
        case "threshold":
            return (
                f"The cost fell by less than {fitted.settings.threshold:g} in one step, which can "
                "happen far from the optimum. Leave out --threshold to go on."
            )
        case "max-iterations":
            return f"It reached the limit of {counted(fitted.descent.steps, 'step')}."
        case _:
            return "Rounding hides the rest of the way: the data is too ill-conditioned."


def _remedies(fitted: Fitted) -> list[str]:
    settings = fitted.settings
    needed = fitted.steps_needed(settings.scaling, fitted.alpha)
    remedies = []
    if needed is None:
        remedies.append(f"These settings would not get there in {MOST_STEPS:.0e} steps.")
    elif needed > fitted.descent.steps:
        option = " (see --max-iterations)" if needed > settings.max_iterations else ""
        remedies.append(f"These settings need about {counted(needed, 'step')}{option}.")
    by_default = fitted.steps_needed("zscore")
    if by_default is not None and 2 * by_default < (needed or MOST_STEPS):
        remedies.append(f"Z-scores and the safe rate, the defaults, need about {by_default:,}.")
    return remedies
