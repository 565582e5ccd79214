"""The counterexamples of a saved report, to be run again."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg_spec.laws import LAWS
from linreg_spec.laws.law import Law
from linreg_spec.laws.subject.candidate import Candidate
from linreg_spec.numerics.problem import Costs, Example, Problem


@dataclass(frozen=True)
class Replay:
    target: str
    options: dict[str, Any]
    saved: list[tuple[str, str, Example | None]]
    """Each with its law and its role. A law about the program's own run needs none."""

    @staticmethod
    def of(report: dict[str, Any]) -> "Replay":
        """Raises `KeyError`, `TypeError` or `ValueError` for anything but a saved report."""
        saved = [
            (law["id"], str(failure["role"]), _example(law["id"], failure["example"]))
            for law in report["laws"]
            for failure in law["failures"]
        ]
        return Replay(
            str(report["target"]), {k: report["options"][k] for k in ("strict", "precision")}, saved
        )

    @property
    def laws(self) -> set[str]:
        return {law for law, _, _ in self.saved}

    def examples(self, law: Law, candidate: Candidate) -> list[Example]:
        """Code that has been mended may take other problems than it did."""
        domain = candidate.domain
        return [
            domain.adapt_again(example) if isinstance(example, Problem) else example
            for name, role, example in self.saved
            if name == law.id and role in candidate.functions and example
            if isinstance(example, Costs) or example.n == (domain.columns or example.n)
        ]


def _example(law: str, saved: dict[str, Any]) -> Example | None:
    if law in LAWS and not LAWS[law].about:
        return None
    if "before" in saved:
        return Costs(*(float(saved[key]) for key in ("before", "after", "threshold")))
    X, y, theta = (np.array(saved[key], dtype=float) for key in ("X", "y", "theta"))
    problem = Problem(X, y, theta, float(saved["pace"]), int(saved["steps"]))
    numbers = np.concatenate([X.ravel(), y, theta])
    if X.shape != (len(y), len(theta)) or not X.size or not np.all(abs(numbers) < 1e50):
        raise ValueError("an example's arrays do not fit together")
    if not (0 < problem.pace <= 1 and 0 < problem.steps <= 10**4):
        raise ValueError("an example's pace or steps are out of range")
    return problem
