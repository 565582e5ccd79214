"""Schedules

A rate that shrinks lets sampled steps settle. A schedule gives the rate at step or epoch k from k
alone. One that watches the cost is not specified.
"""

from linreg_spec.laws.law import MUST, Claims, run_law
from linreg_spec.laws.runs import follows
from linreg_spec.laws.subject.trace import Trace
from linreg_spec.methods.schedule import Schedule


@run_law("schedule.sets-each-rate", MUST)
def sets_each_rate(run: Trace) -> Claims:
    r"""Each step is taken at the rate that one listed schedule gives it.

    $$\frac{\alpha}{1 + dk}, \quad \alpha d^k, \quad \alpha e^{-dk}, \quad \alpha d^{\lfloor k/s \rfloor}, \quad \frac{\alpha}{k^p}, \quad \frac{t_0}{k + t_1}, \quad \alpha \, \frac{1 + \cos(\pi k / T)}{2}$$

    k counts from 0 or from 1. Each rate is a function of the first. Dividing the last rate by
    1 + dk compounds, and soon leaves no rate at all.

    Rounding: A rate may be built up by a product at each step, and the cosine's sum cancels. So it
    may err by γ(2k + 8) of the first rate.
    """  # noqa: E501
    yield from follows(run, Schedule)
