"""Stochastic and mini-batch descent

A step need not look at every row. It may take the gradient on a batch B of them, or on one. Over
all the ways to draw B, the mean of that gradient is g itself, so each step is right on average.
But it is not downhill: at a fixed rate the cost may rise, and θ never settles. So these laws ask
only that each step is exact for its rows, and that no row is left out.
"""

from math import lgamma, log

import numpy as np

from linreg_spec.laws.law import MUST, SHOULD, Claims, run_law
from linreg_spec.laws.runs import follows
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.methods.method import Walk
from linreg_spec.methods.rows import Indices, Order, Rows
from linreg_spec.numerics.ball import Ball, at_least, at_most, exactly, require

CHANCE = 1e-9
_STEPS = ["rows.each-step-is-exact"]


@run_law("rows.each-step-is-exact", MUST)
def each_step_is_exact(run: Trace) -> Claims:
    r"""Each step is a step of descent on the rows of its batch.

    $$\theta_{k+1} = \theta_k - \frac{\alpha}{\lvert B_k \rvert} \sum_{i \in B_k} x_i (x_i^\top \theta_k - y_i)$$

    The gradient may be in any of the four units. A short last batch may take its own mean, or be
    divided by the size of the others. A batch of all the rows is batch descent.

    Rounding: The gradient has the bound of `derivative.matches-formula` on the batch, and
    |X|ᵀ|X|E/|B| more where θ is known only to within E. That is so between the θ that are seen.
    Each row's share may be taken from θ in turn, which adds γ(|B| + n + 8)|θ|. Every other
    operation adds 2u of its result, which admits regrouping.
    """  # noqa: E501
    yield from follows(run, Rows)


def _sampled(run: Trace) -> tuple[Walk, Rows]:
    assert run.descent
    rows, walk = run.descent.method.rows, run.descent.walk
    require(bool(walk and rows.name))
    assert walk
    return walk, rows


def _used(walk: Walk, rows: Rows) -> list[int]:
    """How many rows each whole epoch took, if it is not by chance that none was taken twice."""
    require(rows.order not in (Order.FRESH, Order.REPLACED))
    m, counts, luck = walk.problem.m, [], 0.0
    for epoch, steps in enumerate(walk.epochs):
        sizes = [len(batch.rows) for batch in walk.batches if batch.epoch == epoch]
        luck += float(np.log1p(-np.cumsum(sizes[:-1]) / m) @ sizes[1:])
        if len(sizes) == steps or rows.size == 1:
            counts.append(sum(sizes) + steps - len(sizes))
    require(rows.order == Order.IN_ORDER or luck < log(CHANCE))
    return counts


@run_law(
    "rows.an-epoch-takes-every-row",
    MUST,
    rests_on=_STEPS,
    otherwise="an epoch does not take each row once",
)
def an_epoch_takes_every_row(run: Trace) -> Claims:
    r"""Without replacement, an epoch takes each row once, but for a short last batch.

    $$b \lfloor m / b \rfloor \le \sum_{k \in \text{epoch}} \lvert B_k \rvert \le m$$

    Here b is the size of a batch. The gradients of the batches then add up to the gradient on all
    the rows. Rows that are drawn with replacement could all differ by chance, so the law waits
    until that chance is below 10⁻⁹.
    """
    walk, rows = _sampled(run)
    least = walk.problem.m - walk.problem.m % rows.size
    # An epoch with no step at all is no matter of chance.
    for count in [0] if 0 in walk.epochs else _used(walk, rows):
        yield at_least("the rows in an epoch", Ball(count), Ball(least))
        # Of single rows only the first are seen, and the rest may go round again.
        if rows.size > 1:
            yield at_most("the rows in an epoch", Ball(count), Ball(walk.problem.m))


@run_law("rows.any-row-can-be-drawn", MUST, rests_on=_STEPS, otherwise="some rows are never used")
def any_row_can_be_drawn(run: Trace) -> Claims:
    r"""Where rows come again before all have been taken, none is left out for ever.

    $$\binom{m}{d} \left(\frac{d}{m}\right)^N < 10^{-9}$$

    That bounds the chance that N fair draws reach only d of the m rows. Where it is so small, the
    draws are not fair, as with `randint(0, m - 1)` in NumPy, or the first batch at every step. So a
    false alarm has a chance of less than 10⁻⁹.
    """
    walk, rows = _sampled(run)
    require(rows.order in (Order.FRESH, Order.REPLACED))
    drawn: Indices = np.concatenate([batch.rows for batch in walk.batches])
    m, d = walk.problem.m, len(set(drawn))
    chance = lgamma(m + 1) - lgamma(d + 1) - lgamma(m - d + 1) + len(drawn) * log(d / m)
    require(d == m or chance < log(CHANCE))
    yield exactly("the number of rows that are ever used", d, m)


@run_law(
    "rows.none-is-always-dropped",
    SHOULD,
    rests_on=["rows.an-epoch-takes-every-row"],
    otherwise="the short last batch is dropped, so the same rows are never used",
)
def none_is_always_dropped(run: Trace) -> Claims:
    """A short last batch is dropped only if the rows are shuffled for each epoch.

    Otherwise the same rows are lost every time.
    """
    walk, rows = _sampled(run)
    require(rows.order in (Order.IN_ORDER, Order.ONCE))
    for count in _used(walk, rows):
        yield exactly("the rows in an epoch", count, walk.problem.m)
