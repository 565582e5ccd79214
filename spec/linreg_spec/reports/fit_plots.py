"""One picture of a fit: the data, the cost, the predictions and the path of descent."""

import math
import warnings
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from linreg_reference.descent import Array
from linreg_spec.fitting.model import Fitted
from linreg_spec.fitting.phrases import counted, shortened
from linreg_spec.reports.text import printable
from linreg_spec.reports.writing import replacing

MOST_FEATURES = 12
MOST_POINTS = 10_000
PANELS_ACROSS = 4
CHINESE_FONTS = [
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Noto Sans SC",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Arial Unicode MS",
]


def save_plots(path: Path, fitted: Fitted, *, show_rows: bool = True) -> list[str]:
    """Write the picture, and return what the user should know about it."""
    names = "".join([*fitted.data.features, fitted.data.target])
    fonts = ["DejaVu Sans", *([] if names.isascii() else _installed_chinese_fonts())]
    style = {"font.family": fonts, "text.parse_math": False, "text.usetex": False}
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught:  # type: ignore[arg-type]
        warnings.simplefilter("always")
        with replacing(path) as draft:
            draw(fitted, show_rows=show_rows).savefig(draft, dpi=110)
    notes = ["", f"Wrote the plots to {path}."]
    if show_rows and len(fitted.data.features) > MOST_FEATURES:
        notes.append(f"They show the first {MOST_FEATURES} features.")
    if len(fitted.data.y) > MOST_POINTS:
        notes.append(f"They show a random {MOST_POINTS:,} of the rows.")
    if any("missing from" in str(warning.message) for warning in caught):
        notes.append("Some characters in them have no font. For Chinese, install Noto Sans CJK.")
    return notes


def _installed_chinese_fonts() -> list[str]:
    def known() -> list[str]:
        return [name for name in CHINESE_FONTS if name in font_manager.get_font_names()]

    if not known():
        # matplotlib keeps its list of fonts for good, and so misses any installed since.
        font_manager.fontManager.ttflist = font_manager.FontManager().ttflist
    return known()


def draw(fitted: Fitted, *, show_rows: bool = True) -> Figure:
    data, scaling = fitted.data, fitted.settings.scaling
    shown = data.features[:MOST_FEATURES] if show_rows else []
    lines = math.ceil(len(shown) / PANELS_ACROSS)
    figure = Figure(figsize=(16, 4.2 + 3.4 * lines), layout="constrained")
    verdict = "converged to least squares in" if fitted.converged else "did NOT converge in"
    figure.suptitle(f"Descent {verdict} {counted(fitted.descent.steps, 'step')}", size="x-large")
    grid = figure.add_gridspec(lines + 1, 1)
    last_line = grid[-1].subgridspec(1, 4 if show_rows else 3)
    panels = [figure.add_subplot(last_line[i]) for i in range(last_line.ncols)]
    _cost_curve(panels[0], fitted)
    _path(panels[-2], fitted, "none")
    _path(panels[-1], fitted, "zscore" if scaling == "none" else scaling)
    if show_rows:
        rows = np.random.default_rng(0).permutation(len(data.y))[:MOST_POINTS]
        X, y, target = data.X[rows], data.y[rows], _label(data.target)
        top = grid[:-1, 0].subgridspec(lines, min(len(shown), PANELS_ACROSS))
        for j, name in enumerate(shown):
            _scatter(figure.add_subplot(top[j]), X[:, j], y, _label(name), target)
        _scatter(panels[1], y, fitted.line.predict(X), f"actual {target}", f"predicted {target}")
        panels[1].axline((y.mean(), y.mean()), slope=1, color="grey", linewidth=1)
        panels[1].set_title("Predicted against actual" if fitted.converged else "Where it stopped")
    return figure


def _label(name: str) -> str:
    return shortened(printable(name))


def _scatter(axes: Axes, x: Array, y: Array, x_label: str, y_label: str) -> None:
    size, opacity = (6, 0.35) if len(x) > 500 else (20, 0.8)
    axes.scatter(x, y, s=size, alpha=opacity, linewidths=0, rasterized=True)
    axes.locator_params(nbins=5)
    axes.set(xlabel=x_label, ylabel=y_label)


def _cost_curve(axes: Axes, fitted: Fitted) -> None:
    costs = fitted.descent.costs
    if len(costs) > 2:
        # The cost at zero would flatten the rest of the curve.
        costs = {step: cost for step, cost in costs.items() if step}
    lowest = fitted.best_line.scores(fitted.data).rmse ** 2 / 2
    axes.plot(list(costs), list(costs.values()), label="descent")
    ends = min(costs), max(fitted.descent.steps, 1)
    axes.plot(ends, [lowest, lowest], "--", color="grey", linewidth=1, label="least squares")
    if fitted.descent.steps < 100:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    else:
        axes.set_xscale("symlog", linthresh=1)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlim(ends)
    axes.set(title="Cost", xlabel="step", ylabel="half the mean squared error")
    axes.legend()


def _path(axes: Axes, fitted: Fitted, scaling: str) -> None:
    """Draw along the flattest and the steepest direction, on which the others have no effect."""
    spectrum = fitted.spectra[scaling]
    in_use = scaling == fitted.settings.scaling
    alpha = fitted.alpha if in_use else spectrum.safe_alpha
    count = fitted.descent.steps
    if in_use and alpha >= spectrum.max_stable_alpha:
        count = min(count, 5)
    # A direction along which the start is already right would show no path.
    moving = np.flatnonzero(np.abs(spectrum.optimum) > 1e-12 * np.abs(spectrum.optimum).max())
    plane = moving[[-1, 0]] if len(moving) > 1 else np.array([len(spectrum.optimum) - 1, 0])
    steps = np.unique(np.append(0, np.geomspace(1, max(count, 1), 200).round())).astype(int)
    path = np.array([spectrum.position(int(k), alpha)[plane] for k in steps[steps <= count]])
    optimum, curvatures = spectrum.optimum[plane], spectrum.curvatures[plane]
    if plane[0] == plane[1]:
        path[:, 1] = optimum[1] = 0

    reach = 1.2 * (float(np.abs(path - optimum).max()) or 1)
    offsets = np.linspace(-reach, reach, 301)
    # The root of the excess cost spaces the contours evenly.
    height = np.sqrt(curvatures[0] * offsets**2 + curvatures[1] * offsets[:, None] ** 2)
    if plane[0] == plane[1]:
        height = np.tile(np.abs(offsets), (len(offsets), 1))
    axes.contour(*(optimum[:, None] + offsets), height, levels=12, colors="silver", linewidths=0.8)
    axes.plot(*path.T, marker=".", label=f"{counted(count, 'step')} at rate {alpha:.3g}")
    axes.plot(*optimum, "*", color="crimson", markersize=12, label="optimum")
    axes.set(
        title=f"Scaling '{scaling}'\ncondition number {spectrum.condition_number:.3g}",
        xlabel="θ along the flattest direction",
        ylabel="θ along the steepest direction",
        aspect="equal",
    )
    axes.locator_params(nbins=5)
    axes.legend()
