"""What an implementation says it can do, read from its greeting."""

from dataclasses import dataclass, field

from linreg_spec.numerics.precision import PRECISIONS, Precision
from linreg_spec.worker.wire import ROLES, SCALERS, SIGNATURES, Message

DOMAINS = ("any", "ones-first", "one-feature")
_FIT_INPUTS = ("theta", "alpha", "threshold", "max_iterations")


@dataclass(frozen=True)
class Offer:
    """A function that may play a role. `worker/survey.py` says how Python code fills this in."""

    role: str
    name: str
    signature: str
    takes: list[str]
    index: int | None = None
    """Its number in a Python worker's greeting. None for a program in another language."""
    file: str | None = None
    line: int | None = None
    sure: bool = True
    """Its name and signature leave no doubt about its role."""
    guessed: list[str] = field(default_factory=list)
    """The parameters whose meaning was guessed."""
    pinned: bool = False
    lesser: bool = False
    """It is a draft, or a later definition took its name."""
    exact: bool = False
    """It has the reference's name and signature."""
    obstacle: str | None = None
    """Why it cannot be called."""

    layouts: list[Message] = field(default_factory=lambda: [{}])
    columns: int | None = None
    one_feature: bool = False
    one_weight: bool = False
    ones_first: bool = False
    precision: Precision | None = None

    # What its code suggests. These guide the binding, and never show that it is wrong.
    predicts: bool = False
    scales: bool = False
    for_matrices: bool = True
    repeats: bool = False
    """It has a loop over steps."""
    measures: str | None = None
    """For a function that is named as an error: "squares", or "something" else."""
    rates: list[float] = field(default_factory=list)
    """Its constants, among which a hard-coded rate must be."""
    switch: str | None = None
    """A parameter that may choose between descent and a closed form."""
    other_method: str | None = None
    """A name in it that suggests another algorithm."""
    uses: list[list[str | int]] | None = None
    """The file and line of each function that it may call."""

    assumptions: list[str] = field(default_factory=list)
    parameters: list[list[str]] = field(default_factory=list)
    """The place, name and meaning of each."""

    @property
    def foreign(self) -> bool:
        return self.index is None

    def calls(self, other: "Offer") -> bool:
        """Where the code cannot be seen, assume that it does."""
        if self.uses is None or other.file is None:
            return True
        return [other.file, other.line] in self.uses


def python_offers(greeting: Message) -> list[Offer]:
    return [Offer(index=index, **offer) for index, offer in enumerate(greeting["offers"])]


def declared_offers(greeting: Message) -> list[Offer]:
    """Raises `ValueError`, with advice, for a greeting that is not as the protocol says."""
    roles = _choices(greeting, "roles", [], ROLES)
    fit_takes = _choices(greeting, "fit_takes", list(_FIT_INPUTS[1:]), _FIT_INPUTS)
    domain = _choice(greeting, "domain", DOMAINS)
    precision = _choice(greeting, "precision", tuple(PRECISIONS))
    if not {"alpha", "max_iterations"} <= set(fit_takes):
        raise ValueError('"fit_takes" must include "alpha" and "max_iterations"')
    offers = []
    for role in dict.fromkeys(roles):
        takes = ["X", "y", *fit_takes] if role == "fit" else list(SIGNATURES[role])
        offers.append(
            Offer(
                role,
                role,
                f"{role}({', '.join(takes)})",
                takes,
                exact=takes == list(SIGNATURES[role]),
                one_feature=domain == "one-feature" and role not in SCALERS,
                ones_first=domain != "any",
                precision=PRECISIONS[precision],
            )
        )
    return offers


def _choice(greeting: Message, key: str, allowed: tuple[str, ...]) -> str:
    """The first that is allowed is the default."""
    first, *more = _choices(greeting, key, [allowed[0]], allowed)
    if more:
        raise ValueError(f'"{key}" in its greeting must be just one of: {", ".join(allowed)}')
    return first


def _choices(
    greeting: Message, key: str, default: list[str], allowed: tuple[str, ...]
) -> list[str]:
    given = default if greeting.get(key) is None else greeting[key]
    # Some JSON libraries cannot tell a list of one from its element.
    values = given if isinstance(given, list) else [given]
    if not values or any(value not in allowed for value in values):
        raise ValueError(f'"{key}" in its greeting must be among: {", ".join(allowed)}')
    return values
