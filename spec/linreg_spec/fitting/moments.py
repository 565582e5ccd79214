"""All that descent can see of a table, in as many rows as it has columns."""

from dataclasses import dataclass

import numpy as np

from linreg_reference import minmax, zscore
from linreg_reference.descent import Array
from linreg_spec.errors import UsageError
from linreg_spec.fitting.table import Dataset

SCALERS = {"zscore": zscore, "minmax": minmax}
BLOCK_ROWS = 10_000
# Squares of squares of such numbers still fit in a float.
SMALLEST, LARGEST = 1e-50, 1e50


@dataclass(frozen=True)
class Problem:
    """Stand-in rows with the same cost and derivative as the scaled table, at every θ."""

    X: Array
    y: Array
    to_units: Array
    shift: Array

    def coefficients(self, theta: Array) -> Array:
        """θ in the user's units, with any intercept first."""
        return self.to_units @ theta + self.shift


@dataclass(frozen=True)
class Moments:
    rows: Array
    """A stand-in for [1, X − mean, y − mean]. Centring first keeps large offsets harmless."""
    mean: Array
    scalings: dict[str, tuple[Array, Array]]
    """The offset and the scale of each feature, by the name of the scaling."""

    @classmethod
    def of(cls, data: Dataset) -> "Moments":
        for name, column in zip([*data.features, data.target], [*data.X.T, data.y], strict=True):
            size = np.abs(column).max()
            if size and not SMALLEST <= size <= LARGEST:
                raise UsageError(
                    f"{name} reaches {size:.3g}; rescale it to between {SMALLEST} and {LARGEST}"
                )
        m, n = data.X.shape
        scalings = {"none": (np.zeros(n), np.ones(n))}
        for name, scaler in SCALERS.items():
            offset, scale = np.hstack([scaler(column[:, None])[1:] for column in data.X.T])
            scalings[name] = offset, scale
        mean = np.append(scalings["zscore"][0], zscore(data.y[:, None]).offset)
        # QR keeps the digits that forming XᵀX would lose.
        R = np.zeros((n + 2, n + 2))
        for start in range(0, m, BLOCK_ROWS):
            part = slice(start, start + BLOCK_ROWS)
            centred = np.column_stack([data.X[part], data.y[part]]) - mean
            block = np.column_stack([np.ones(len(centred)), centred])
            R = np.asarray(np.linalg.qr(np.vstack([R, block]), mode="r"))
        return cls(R * np.sqrt(len(R) / m), mean, scalings)

    def problem(self, scaling: str, intercept: bool) -> Problem:
        """With an intercept, scaling also centres the target. Without one, nothing is centred."""
        offset, scale = self.scalings[scaling]
        centres = intercept and scaling != "none"
        origin = np.append(offset, self.mean[-1]) if centres else np.zeros_like(self.mean)
        ones = self.rows[:, :1]
        shifted = self.rows[:, 1:] + ones * (self.mean - origin)
        X, y = shifted[:, :-1] / scale, shifted[:, -1]
        if not intercept:
            return Problem(X, y, np.diag(1 / scale), np.zeros_like(scale))
        to_units = np.diag(np.append(1, 1 / scale))
        to_units[0, 1:] = -origin[:-1] / scale
        return Problem(np.hstack([ones, X]), y, to_units, np.append(origin[-1], 0 * scale))

    def constant_features(self) -> list[int]:
        return [j for j, column in enumerate(self.rows.T[1:-1]) if not column.any()]
