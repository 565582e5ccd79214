"""The model

The data is a matrix X of m rows and n columns, with a target in y for each row. The model
predicts a target as a weighted sum of its row, and the weights θ are what is learnt. An intercept
is the weight of a column of ones, which X already holds.
"""

from linreg_spec.laws.law import MUST, THOROUGH, Claims, law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.laws.subject.roles import Role
from linreg_spec.numerics import oracle
from linreg_spec.numerics.ball import equal
from linreg_spec.numerics.problem import Problem


@law("model.matches-formula", MUST, [Role.MODEL], examples=THOROUGH)
def matches_formula(candidate: Candidate, problem: Problem) -> Claims:
    r"""Each prediction is the sum of its row's features, weighted by θ.

    $$h(\theta) = X\theta$$

    This is the definition. Row i of X times θ is prediction i, so one matrix product makes them
    all.

    Rounding: A prediction is n products and n − 1 sums, so in any order it errs by at most γ(n)
    times the sum of the products' sizes, |X||θ|. Taken about the column means x̄, as (X − x̄)θ +
    x̄θ, it has two more roundings and larger terms. With one to spare for a result that is
    converted on its way out, the bound is γ(n + 3)(|X| + 2·mean|X|)|θ|.
    """
    yield equal("the predictions", candidate.model(problem), oracle.model(problem))


@law("model.is-linear", MUST, [Role.MODEL], rests_on=["model.matches-formula"])
def is_linear(candidate: Candidate, problem: Problem) -> Claims:
    r"""The predictions are linear in θ.

    $$h(2\theta + \phi) = 2\,h(\theta) + h(\phi)$$

    A matrix product distributes over sums. It is this, and not straight lines in the features,
    that makes the regression linear: a column may well hold x².

    Rounding: 2θ + φ is itself rounded, so γ(2)|X||2θ + φ| is allowed on top of the model's bound.
    """
    theta, phi = problem.theta, problem.theta[::-1]
    both = candidate.precision.cast(2 * theta + phi)
    cast = abs(problem.X) @ abs(both) * candidate.precision.gamma(2)
    parts = candidate.model(problem) * 2 + candidate.model(problem.at(phi))
    yield equal("the predictions at 2θ + φ", candidate.model(problem.at(both)), parts.widened(cast))


@law("model.predicts-each-row-alone", MUST, [Role.MODEL], rests_on=["model.matches-formula"])
def predicts_each_row_alone(candidate: Candidate, problem: Problem) -> Claims:
    r"""A row's prediction does not depend on the rows that come with it.

    $$h(\theta)_i = x_i^\top \theta$$

    Entry i of Xθ reads row i of X and no other.
    """
    together = candidate.model(problem)
    yield equal(
        "the last row's prediction alone", candidate.model(problem.rows([-1])), together[-1:]
    )
