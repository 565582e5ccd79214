"""Small plots as SVG. Unlike matplotlib's, these bytes do not change with a library's version."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

import numpy as np
from numpy.typing import ArrayLike

# Middle tones on no background, so that one file suits a light page and a dark one.
GREY, BLUE, ORANGE, GREEN, PURPLE = "#757b84", "#2a7ad4", "#c75b12", "#238a57", "#9a5fd0"
_LEFT, _TOP, _RIGHT, _BOTTOM = 54, 28, 8, 42
_FAINT = f'stroke="{GREY}" stroke-opacity=".55" fill="none"'


@dataclass(frozen=True)
class Axis:
    name: str
    low: float
    high: float
    ticks: Mapping[float, str]


@dataclass
class Panel:
    title: str
    x: Axis
    y: Axis
    width: int = 280
    height: int = 280
    marks: list[str] = field(default_factory=list)

    def line(self, points: ArrayLike, colour: str, width: float = 1.8) -> None:
        joined = " ".join(f"{x:g},{y:g}" for x, y in self._pixels(points))
        self.marks.append(
            f'<polyline points="{joined}" fill="none" stroke="{colour}" stroke-width="{width}"/>'
        )

    def dots(self, points: ArrayLike, colour: str, radius: float = 3.5) -> None:
        dots = (f'<circle cx="{x:g}" cy="{y:g}" r="{radius}"/>' for x, y in self._pixels(points))
        self.marks.append(f'<g fill="{colour}">{"".join(dots)}</g>')

    def label(self, point: ArrayLike, text: str, colour: str, dx: int = 7, dy: int = -7) -> None:
        [(x, y)] = self._pixels(point)
        anchor = "start" if dx > 0 else "end"
        self.marks.append(_text(x + dx, y + dy, text, anchor, f' fill="{colour}"'))

    def ellipse(self, centre: ArrayLike, radii: ArrayLike, degrees: float) -> None:
        """Both axes must have the same scale."""
        [(x, y)] = self._pixels(centre)
        rx, ry = _tenths(np.asarray(radii) * self.width / (self.x.high - self.x.low))
        turn = f"translate({x:g} {y:g}) rotate({_tenths(-degrees):g})"
        self.marks.append(f'<ellipse rx="{rx:g}" ry="{ry:g}" transform="{turn}" {_FAINT}/>')

    def drawn(self, left: int) -> list[str]:
        size, middle = f'width="{self.width}" height="{self.height}"', self.width / 2
        across = self._pixels([(tick, self.y.low) for tick in self.x.ticks])[:, 0]
        up = self._pixels([(self.x.low, tick) for tick in self.y.ticks])[:, 1]
        return [
            f'<g transform="translate({left + _LEFT} {_TOP})">',
            _text(middle, -10, self.title, more=' font-weight="bold"'),
            _text(middle, self.height + 35, self.x.name),
            _text(-self.height / 2, -40, self.y.name, more=' transform="rotate(-90)"'),
            *map(_text, across, [self.height + 17] * len(across), self.x.ticks.values()),
            *map(_text, [-5] * len(up), up + 4, self.y.ticks.values(), ["end"] * len(up)),
            f"<rect {size} {_FAINT}/>",
            # An inner picture clips what leaves the frame.
            f"<svg {size}>",
            *self.marks,
            "</svg></g>",
        ]

    def _pixels(self, points: ArrayLike) -> np.ndarray:
        corner = np.array([self.x.low, self.y.high])
        spans = [self.x.high - self.x.low, self.y.low - self.y.high]
        return _tenths((np.atleast_2d(points) - corner) / spans * [self.width, self.height])


def picture(panels: Sequence[Panel]) -> str:
    """The panels side by side."""
    width, body = 0, []
    for panel in panels:
        body += panel.drawn(width)
        width += _LEFT + panel.width + _RIGHT
    height = _TOP + max(panel.height for panel in panels) + _BOTTOM
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="{GREY}">'
    )
    return "\n".join([opening, *body, "</svg>\n"])


def _text(x: float, y: float, text: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}"{more}>{escape(text)}</text>'


def _tenths(values: ArrayLike) -> np.ndarray:
    """The first rounding drops the bits that differ between machines, which could break a tie."""
    return np.asarray(np.asarray(values).round(6).round(1) + 0.0)
