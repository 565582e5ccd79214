"""A number of sixty digits that mixes with floats, and gives the same results everywhere."""

import operator
from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from typing import Any

_CONTEXT = Context(prec=60)


def _lifted(operation: Callable[[Any, Any], Any]) -> Callable[["Digits", Any], Any]:
    def method(self: "Digits", other: Any) -> Any:
        if not isinstance(other, (Digits, int, float)):
            return NotImplemented
        with localcontext(_CONTEXT):
            result = operation(
                self.value, other.value if isinstance(other, Digits) else Decimal(other)
            )
        return result if isinstance(result, bool) else Digits(result)

    return method


class Digits:
    def __init__(self, value: Decimal | float) -> None:
        self.value = Decimal(value)

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(lambda a, b: b - a)
    __truediv__, __rtruediv__ = _lifted(operator.truediv), _lifted(lambda a, b: b / a)
    __pow__, __eq__ = _lifted(operator.pow), _lifted(operator.eq)
    __lt__, __le__ = _lifted(operator.lt), _lifted(operator.le)
    __gt__, __ge__ = _lifted(operator.gt), _lifted(operator.ge)

    def __float__(self) -> float:
        return float(self.value)

    # NumPy's norm asks for these two.
    def conjugate(self) -> "Digits":
        return self

    def sqrt(self) -> "Digits":
        return Digits(_CONTEXT.sqrt(self.value))
