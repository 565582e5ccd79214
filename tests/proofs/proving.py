"""Two kinds of statement, and how each is proved or refuted."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import sympy
import z3

m, n = sympy.symbols("m n", integer=True, positive=True)


@dataclass(frozen=True)
class Identity:
    """Two matrix expressions are equal, whatever their sizes m and n."""

    left: sympy.MatrixExpr
    right: sympy.MatrixExpr

    def is_proved(self):
        difference = _expanded(self.left - self.right)
        if difference.shape == (1, 1):
            # SymPy does not know that a 1×1 matrix is its own transpose.
            difference = _expanded(difference + difference.T)
        return bool(difference.is_ZeroMatrix)

    def is_refuted(self):
        """By a 3×2 counterexample in exact numbers. Failing to simplify would show nothing."""
        random, sizes = Random(0), {m: 3, n: 2}

        def value(symbol):
            if not symbol.is_Matrix:
                return sympy.Integer(random.randint(2, 9))
            shape = sympy.Tuple(*symbol.shape).subs(sizes)
            return sympy.ImmutableMatrix(*shape, lambda i, j: random.randint(-9, 9))

        difference = self.left - self.right
        values = {symbol: value(symbol) for symbol in sorted(difference.free_symbols, key=str)}
        return any(difference.xreplace(values | sizes).doit().as_explicit())


def _expanded(expression):
    while (simpler := sympy.block_collapse(expression).doit().expand()) != expression:
        expression = simpler
    return expression


@dataclass(frozen=True)
class Implication:
    """For all real numbers that satisfy the premises, the conclusion holds."""

    premises: list[z3.BoolRef]
    conclusion: z3.BoolRef

    def is_proved(self):
        # Premises that contradict each other would prove anything.
        return self._solve() == z3.sat and self._solve(z3.Not(self.conclusion)) == z3.unsat

    def is_refuted(self):
        return self._solve(z3.Not(self.conclusion)) == z3.sat

    def _solve(self, *more):
        solver = z3.SolverFor("QF_NRA")
        solver.set(timeout=60_000)
        solver.add(*self.premises, *more)
        return solver.check()


@dataclass(frozen=True)
class Theorem:
    statement: Callable[..., Identity | Implication]
    laws: tuple[str, ...]
    control: dict[str, object]


def proves(*laws, **control):
    """The keywords replace the statement's defaults to make it false: its wrong control."""
    return lambda statement: Theorem(statement, laws, control)
