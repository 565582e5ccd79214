"""The figures, drawn from runs of the reference. A docstring is its figure's caption."""

import numpy as np

import linreg_reference as reference
from linreg_spec.numerics.problem import Problem
from linreg_spec.reports.textbook.example import DOUBLED, ROWS, SCALED, cost, path, show
from linreg_spec.reports.textbook.svg import BLUE, GREEN, GREY, ORANGE, PURPLE, Axis, Panel


def bowl() -> list[Panel]:
    """Each line through the data is one point of the bowl. The cost is equal along each ellipse,
    and least at θ⋆."""
    data = Panel("Two lines, and the residuals of one", _axis("x", -0.5, 3.5), _axis("y", 0, 14, 2))
    costs = _bowl("The same two, on the cost's bowl", ROWS, (-0.5, -1), 6.5)
    x, ends = ROWS.X[:, 1], np.array([[1, -0.5], [1, 3.5]])
    for at, target, prediction in zip(x, ROWS.y, reference.model(ROWS.theta, ROWS.X), strict=True):
        data.line([(at, target), (at, prediction)], ORANGE, 1)
    data.line(np.column_stack([ends[:, 1], ends @ ROWS.theta]), ORANGE)
    data.line(np.column_stack([ends[:, 1], ends @ ROWS.optimum.floats()]), GREEN)
    data.dots(np.column_stack([x, ROWS.y]), GREY, 4.5)
    data.label((2.4, float(ROWS.theta @ [1, 2.4])), f"θ = {show(ROWS.theta)}", ORANGE, -7)
    data.label((2.2, 6.3), f"θ⋆ = {show(ROWS.optimum.floats())}", GREEN)
    costs.dots(ROWS.theta, ORANGE)
    costs.label(ROWS.theta, "θ", ORANGE)
    return [data, costs]


def rates() -> list[Panel]:
    """Twelve steps at three rates. At 1/L descent drops into the valley and creeps along it. Just
    below 2/L it bounces from wall to wall. Just above, it climbs the walls."""
    panels = []
    for pace, colour in ((1, BLUE), (1.9, PURPLE), (2.1, ORANGE)):
        panels.append(_bowl(f"α = {pace}/L", ROWS, (-0.5, 0), 5, 220))
        _descend(panels[-1], ROWS, pace, 12, colour)
    return panels


def learning_curves() -> list[Panel]:
    """How far the cost is above its least value. Once one direction is left, each step multiplies
    that by the same factor, which is a straight line on this scale."""
    steps, least = 60, cost(ROWS, ROWS.optimum.floats())
    decades = Axis("J − J⋆", -6, 3.5, {-6: "10⁻⁶", -4: "10⁻⁴", -2: "10⁻²", 0: "1", 2: "10²"})
    panel = Panel("Rates around 2/L", _axis("step", 0, steps + 13, 20), decades, 520, 260)
    for pace, colour in ((0.25, GREEN), (1, BLUE), (1.9, PURPLE), (2, GREY), (2.05, ORANGE)):
        excess = np.log10([cost(ROWS, theta) - least for theta in path(ROWS, pace, steps)])
        panel.line(list(enumerate(excess)), colour)
        panel.label((steps, excess[-1]), f"α = {pace}/L", colour, dy=4)
    return [panel]


def scaling() -> list[Panel]:
    """Thirty steps from zero at 1/L. Scaling turns a narrow valley into a round bowl, where the
    gradient points straight at the optimum."""
    panels = []
    for name, problem in (("As given", DOUBLED), ("Z-scored", SCALED)):
        panels.append(_bowl(f"{name}: L/μ = {show(problem.condition, 2)}", problem, (-0.7, -2), 8))
        _descend(panels[-1], problem, 1, 30, BLUE)
    return panels


def _axis(name: str, low: float, high: float, step: int = 1) -> Axis:
    ticks = range(int(np.ceil(low)), int(high) + 1)
    return Axis(name, low, high, {tick: show(tick) for tick in ticks if tick % step == 0})


def _bowl(
    title: str, problem: Problem, corner: tuple[float, float], span: float, size: int = 280
) -> Panel:
    (left, bottom), optimum = corner, problem.optimum.floats()
    axes = _axis("intercept", left, left + span, 2), _axis("slope", bottom, bottom + span, 2)
    panel = Panel(title, *axes, size, size)
    # J − J⋆ is λe²/2 along each eigenvector of H, so its contours are ellipses.
    (a, b), (_, c) = problem.moments[0].floats()
    steepest = np.degrees(np.arctan2(2 * b, a - c)) / 2
    for height in (0.5, 1, 2, 3, 4.5, 6):
        panel.ellipse(optimum, height / np.sqrt([problem.L, problem.mu]), steepest)
    panel.dots(optimum, GREEN, 4.5)
    panel.label(optimum, "θ⋆", GREEN, dy=16)
    return panel


def _descend(panel: Panel, problem: Problem, pace: float, steps: int, colour: str) -> None:
    thetas = path(problem, pace, steps)
    panel.line(thetas, colour, 1.3)
    panel.dots(thetas, colour, 2)
    panel.label(thetas[0], "start", colour, dy=14 if thetas[1, 1] > thetas[0, 1] else -7)
