"""The algebra, for SymPy. Every matrix has symbolic sizes, so each identity holds for all."""

import sympy
from sympy import BlockMatrix, MatrixSymbol, ZeroMatrix

from tests.proofs.proving import Identity, m, n, proves

X, T = MatrixSymbol("X", m, n), MatrixSymbol("T", n, n)
y, w = (MatrixSymbol(name, m, 1) for name in "yw")
theta, phi, d = (MatrixSymbol(name, n, 1) for name in "θφd")
alpha, beta = sympy.symbols("α β", real=True)

H, b = X.T * X / m, X.T * y / m
A = sympy.Identity(n) - alpha * H
optimum = (X.T * X).inverse() * X.T * y


def square(vector):
    return vector.T * vector


def J(theta, X=X, y=y):
    return square(X * theta - y) / (2 * X.rows)


def g(theta, X=X):
    return X.T * (X * theta - y) / m


def step(theta, alpha=alpha):
    return theta - alpha * g(theta)


@proves("model.is-linear", weight=1)
def the_model_is_linear(weight=2):
    return Identity(X * (2 * theta + phi), weight * X * theta + X * phi)


@proves("cost.is-zero-at-an-exact-fit", at=phi)
def an_exact_fit_costs_nothing(at=theta):
    return Identity(J(at, y=X * theta), ZeroMatrix(1, 1))


@proves("cost.ignores-row-order", moves_targets=False)
def mixing_the_rows_enters_only_through_its_square(moves_targets=True):
    P, r = MatrixSymbol("P", m, m), X * theta - y
    return Identity(J(theta, P * X, P * y if moves_targets else y), r.T * square(P) * r / (2 * m))


@proves("cost.ignores-repeated-rows", factor=2)
def rows_given_twice_cost_the_same(factor=1):
    return Identity(J(theta, BlockMatrix([[X], [X]]), BlockMatrix([[y], [y]])), factor * J(theta))


@proves("derivative.matches-formula", factor=2)
def the_gradient_is_the_derivative(factor=1):
    return Identity(J(theta).diff(theta), factor * g(theta))


@proves("derivative.is-the-slope-of-the-cost", below=theta)
def a_central_difference_is_exact(below=theta - d):
    return Identity(J(theta + d) - J(below), (theta + d - below).T * g(theta))


@proves("derivative.is-zero-at-the-optimum", sign=-1)
def the_gradient_is_what_the_normal_equations_leave(sign=1):
    return Identity(g(theta), H * theta - sign * b)


@proves(
    "least-squares.solves-the-normal-equations",
    "least-squares.residuals-are-orthogonal",
    solution=X.T * y,
)
def the_residuals_of_the_solution_are_orthogonal(solution=optimum):
    return Identity(X.T * (X * solution - y), ZeroMatrix(n, 1))


@proves("least-squares.solves-the-normal-equations", "rules.differences-give-the-slope", divisor=m)
def the_cost_lies_above_its_tangent(divisor=2 * m):
    return Identity(J(theta + d), J(theta) + d.T * g(theta) + square(X * d) / divisor)


@proves("step.moves-all-at-once", factor=4)
def the_move_is_proportional_to_the_rate(factor=2):
    return Identity(step(theta) - theta, factor * (step(theta, alpha / 2) - theta))


@proves("step.never-raises-cost", divisor=1)
def the_cost_after_a_step(divisor=2):
    slope = g(theta)
    after = J(theta) - alpha * square(slope) + alpha**2 * slope.T * H * slope / divisor
    return Identity(J(step(theta)), after)


@proves(
    "step.overshoots-above-the-limit",
    "training.first-steps",
    "training.converges-at-its-rate",
    "training.every-start-ends-alike",
    factor=sympy.Identity(n) + alpha * H,
)
def a_step_multiplies_the_difference_of_two_points(factor=A):
    return Identity(step(theta) - step(phi), factor * (theta - phi))


@proves("least-squares.descent-finds-the-shortest", start=theta)
def a_step_stays_in_the_span_of_the_rows(start=X.T * w):
    return Identity(step(start), X.T * (w - alpha * (X * start - y) / m))


@proves("scaling.predictions-do-not-depend-on-it", back=T)
def scaling_only_transforms_the_gradient(back=T.T):
    return Identity(g(phi, X * T), back * g(T * phi))


@proves("rows.an-epoch-takes-every-row", weight=1)
def the_batches_gradients_add_up(weight=m):
    """One batch has m rows, and the other n."""
    both, targets = BlockMatrix([[X], [T]]), BlockMatrix([[y], [d]])
    other = T.T * (T * theta - d) / n
    return Identity(weight * g(theta) + n * other, both.T * (both * theta - targets))


@proves("penalty.gradient-matches-formula", divisor=1)
def the_ridge_gradient_is_the_derivative(divisor=2):
    penalised = J(theta) + square(T * theta) / divisor
    return Identity(penalised.diff(theta), g(theta) + square(T) * theta)


@proves("penalty.solves-the-ridge-equations", targets=d)
def ridge_is_least_squares_with_more_rows(targets=0 * d):
    longer = BlockMatrix([[X], [T]])
    slope = longer.T * (longer * theta - BlockMatrix([[y], [targets]]))
    return Identity(slope, m * g(theta) + square(T) * theta)


@proves("penalty.each-step-holds-it", sign=-1)
def ridge_is_descent_on_a_steeper_bowl(sign=1):
    after = theta - alpha * (g(theta) + square(T) * theta)
    return Identity(after, theta - alpha * ((H + sign * square(T)) * theta - b))


@proves("penalty.each-step-holds-it", rate=1)
def ridge_is_weight_decay(rate=alpha):
    after = theta - alpha * (g(theta) + square(T) * theta)
    return Identity(after, theta - rate * square(T) * theta - alpha * g(theta))


@proves("rules.momentum-follows-its-recurrence", carried=0)
def the_heavy_ball_is_a_linear_recurrence(carried=beta):
    """The velocity was d, so the θ before was θ + αd. The constant αb cancels in the error."""
    after, before = theta - alpha * (beta * d + g(theta)), theta + alpha * d
    return Identity(after, A * theta + beta * theta - carried * before + alpha * b)


@proves("rules.momentum-follows-its-recurrence", ahead=theta)
def nesterov_is_a_linear_recurrence(ahead=theta - alpha * beta * d):
    after, before = theta - alpha * (beta * d + g(ahead)), theta + alpha * d
    return Identity(after, A * ((1 + beta) * theta - beta * before) + alpha * b)
