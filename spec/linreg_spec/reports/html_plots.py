"""Where the marks of the two plots go. `templates/plot.html` turns them into SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from linreg_spec.results import Curves

Point = tuple[float, float]

WIDTH, HEIGHT = 300, 200
# How far a plot widens to follow a run that strays. Any further, and the exact run is a dot.
COST_REACH = 1e4
PATH_REACH = 3.0
CONTOURS = (0.15, 0.35, 0.65, 1.0, 1.5, 2.2, 3.2, 4.5)
_FAR = 1e100


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    logarithmic: bool = False

    @staticmethod
    def around(label: str, values: Sequence[float], logarithmic: bool = False) -> "Axis":
        ends = [math.log10(v) if logarithmic else v for v in (min(values), max(values))]
        room = 0.08 * max(ends[1] - ends[0], 1e-3 * abs(ends[0])) or 1.0
        return Axis(label, ends[0] - room, ends[1] + room, logarithmic)

    def share(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end."""
        if self.logarithmic:
            value = -_FAR if value <= 0 else math.log10(value)
        return (value - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Round values, each as its share and its label."""
        least = max((self.high - self.low) / 6, 1.0 if self.logarithmic else 0.0)
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * k for k in (1, 2, 5, 10) if unit * k >= least)
        multiples = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        values = [10 ** (k * step) if self.logarithmic else k * step for k in multiples]
        return [(self.share(value), f"{value:g}") for value in values]


@dataclass(frozen=True)
class Trace:
    """SVG path data."""

    line: str
    dots: str
    exits: str
    """Crosses where it runs off the plot."""


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    exact: Trace
    candidate: Trace
    caption: str
    contours: str = ""
    optimum: Point | None = None


def draw(curves: Curves | None) -> list[Plot]:
    if curves is None:
        return []
    return [plot for plot in (_cost_curve(curves), _descent_path(curves)) if plot]


def _cost_curve(curves: Curves) -> Plot | None:
    exact: list[Point] = list(enumerate(curves.exact_costs))
    if not exact or not 1 / _FAR < (first := curves.exact_costs[0]) < _FAR:
        return None
    own = [(k, c) for k, c in zip(curves.cost_steps, curves.costs, strict=False) if k < len(exact)]
    near = [cost for _, cost in (*exact, *own) if 1 / COST_REACH <= cost / first <= COST_REACH]
    logarithmic = max(near) > 100 * min(near)
    x = Axis.around("step", [0, len(exact) - 1])
    y = Axis.around("cost, log scale" if logarithmic else "cost", near, logarithmic)
    caption = "It gave no cost for these steps."
    if own:
        step, cost = own[-1]
        caption = f"At step {step} its cost is {_figure(cost)}"
        caption += f", and the exact one is {_figure(curves.exact_costs[step])}."
    return Plot("Cost curve", x, y, _trace(exact, x, y), _trace(own, x, y), caption)


def _descent_path(curves: Curves) -> Plot | None:
    exact, own = ([(a, b) for a, b in path] for path in (curves.exact_path, curves.path))
    if not (exact and own and math.hypot(*exact[0]) < _FAR):
        return None
    X = np.array(curves.X)
    a, b = np.linalg.lstsq(X, np.array(curves.y), rcond=None)[0].tolist()
    optimum = (a, b)
    reach = PATH_REACH * math.dist(exact[0], optimum)
    near = [optimum, *(point for point in exact + own if math.dist(point, optimum) <= reach)]
    x, y = (Axis.around(name, [p[i] for p in near]) for i, name in enumerate(("θ₀", "θ₁")))
    ends_only = len(own) == 2 < len(exact)
    caption = "Only its first and last θ could be seen. " if ends_only else ""
    caption += f"It ends at {_pair(own[-1])}, and the exact run at {_pair(exact[-1])}."
    return Plot(
        "Descent path",
        x,
        y,
        _trace(exact, x, y),
        _trace(own, x, y, joined=not ends_only),
        caption,
        _contours(X.T @ X, optimum, exact[0], x, y),
        _pixel(optimum, x, y),
    )


def _contours(curvature: np.ndarray, optimum: Point, start: Point, x: Axis, y: Axis) -> str:
    """The cost is quadratic, so each contour is an ellipse: two arcs."""
    to_theta = np.diag([(x.high - x.low) / WIDTH, (y.low - y.high) / HEIGHT])
    in_pixels = to_theta @ curvature @ to_theta
    strengths, directions = np.linalg.eigh(in_pixels)
    centre = np.array(_pixel(optimum, x, y))
    offset = np.array(_pixel(start, x, y)) - centre
    if strengths[0] <= 1e-9 * strengths[1]:
        return ""
    radii = np.sqrt(offset @ in_pixels @ offset / strengths)
    angle = math.degrees(math.atan2(directions[1, 0], directions[0, 0]))
    ellipses = []
    for size in CONTOURS:
        # Radii rounded down are scaled up by the browser to just span the two ends.
        arc = "A{} {} {:.1f} 0 0 ".format(*np.maximum(size * radii - 1, 1).astype(int), angle)
        one, other = (_text(centre + s * size * radii[0] * directions[:, 0]) for s in (1, -1))
        ellipses.append(f"M{one}{arc}{other}{arc}{one}")
    return "".join(ellipses)


def _trace(points: Sequence[Point], x: Axis, y: Axis, joined: bool = True) -> Trace:
    pixels = [_pixel(point, x, y) for point in points]
    strokes, exits, pen = [], [], None
    for before, after in pairwise(pixels):
        inside, other = (before, after) if _is_shown(before) else (after, before)
        if not _is_shown(inside):
            continue
        if not _is_shown(other):
            other = _edge(inside, other)
            exits.append(other)
        if pen != inside:
            strokes.append(f"M{_text(inside)}")
        strokes.append(f"L{_text(other)}")
        pen = other
    return Trace(
        "".join(strokes) if joined else "",
        "".join(f"M{_text(pixel)}h0" for pixel in pixels if _is_shown(pixel)),
        "".join(f"M{_text(pixel)}m-5-5 10 10m0-10-10 10" for pixel in exits),
    )


def _edge(inside: Point, outside: Point) -> Point:
    """Where the line between them leaves the plot. NaN has no direction, so it stays put."""
    if any(map(math.isnan, outside)):
        return inside
    part = min(
        (min(max(end, 0), size) - start) / (end - start)
        for start, end, size in zip(inside, outside, (WIDTH, HEIGHT), strict=True)
        if not 0 <= end <= size
    )
    return inside[0] + part * (outside[0] - inside[0]), inside[1] + part * (outside[1] - inside[1])


def _pixel(point: Point, x: Axis, y: Axis) -> Point:
    across, up = (min(max(share, -_FAR), _FAR) for share in (x.share(point[0]), y.share(point[1])))
    return WIDTH * across, HEIGHT * (1 - up)


def _is_shown(pixel: Point) -> bool:
    return 0 <= pixel[0] <= WIDTH and 0 <= pixel[1] <= HEIGHT


def _text(pixel: Point | np.ndarray) -> str:
    return f"{pixel[0]:.0f} {pixel[1]:.0f}"


def _figure(value: float) -> str:
    return "NaN" if math.isnan(value) else f"{value:.6g}".replace("inf", "∞")


def _pair(point: Point) -> str:
    return f"({_figure(point[0])}, {_figure(point[1])})"
