"""Choose a function for each role, and keep the reason for any that is left unchecked."""

from dataclasses import dataclass, field, replace

from linreg_spec.candidate.arranging import Trial, arrange
from linreg_spec.candidate.channel import Channel
from linreg_spec.candidate.function import CallFailed, Function
from linreg_spec.candidate.judging import Recognise, Unbound, judge, known_mistake
from linreg_spec.candidate.offer import Offer
from linreg_spec.worker.wire import ROLES, SCALERS, Message

_STEPPING = ("fit", "descent_step")
_RIVALLED = (*_STEPPING, "derivative", "cost")


@dataclass
class Binding:
    functions: dict[str, Function] = field(default_factory=dict)
    unbound: list[Unbound] = field(default_factory=list)
    others: list[Offer] = field(default_factory=list)
    """Definitions that fit a role less well than the one that was checked."""
    dead: dict[str, CallFailed] = field(default_factory=dict)
    """Functions that hung or crashed on the probes. They are not called again."""

    def holds(self, offer: Offer) -> bool:
        """Whether the definition plays some role already."""
        return any(_same(offer, function.offer) for function in self.functions.values())

    def runs(self, offer: Offer, sound: bool = False) -> bool:
        """Whether the definition is checked as part of a trainer or a step."""
        stepping = [self.functions[role] for role in _STEPPING if role in self.functions]
        return any(f.offer.calls(offer) and (f.resembles or not sound) for f in stepping)


def bind(offers: list[Offer], channel: Channel, recognise: Recognise) -> Binding:
    binding = Binding()
    for offer in sorted(offers, key=lambda offer: ROLES.index(offer.role)):
        if binding.holds(offer):
            continue
        if offer.role in binding.functions or _is_a_sideline(offer, binding):
            _consider_rival(offer, binding, channel, recognise)
        elif offer.obstacle:
            binding.unbound.append(Unbound(offer, offer.obstacle, offer.sure))
        elif not any(
            left.final and _in_another_role(offer, left.offer) for left in binding.unbound
        ):
            _try(offer, binding, channel, recognise)
    _narrow_the_trainer(binding, channel, recognise)
    trainer = binding.functions.get("fit") or binding.functions.get("solve")
    if trainer and trainer.offer.predicts and "predict" not in binding.functions:
        binding.functions["predict"] = replace(
            trainer, offer=replace(trainer.offer, role="predict")
        )
    binding.unbound = _still_unbound(binding)
    return binding


def _try(offer: Offer, binding: Binding, channel: Channel, recognise: Recognise) -> None:
    trial = _trial(offer, binding, channel)
    # An `error` may be the residuals, or a part of the gradient. If it is neither, it is the cost.
    scalar = trial.misses and not trial.match and not offer.sure
    if scalar and offer.measures and (offer.measures == "squares" or not binding.runs(offer)):
        offer = replace(offer, sure=True)
        trial = _trial(offer, binding, channel)
    # A helper may keep a sign or a factor for its caller. A cost cannot hide behind right steps.
    own_ways = not offer.exact and not offer.foreign and offer.role != "cost"
    if not trial.match and own_ways and binding.runs(offer, sound=True):
        outcome: Function | Unbound = Unbound(offer, "it was checked through its caller", False)
    else:
        outcome = judge(offer, trial, recognise)
    if isinstance(outcome, Unbound):
        binding.unbound.append(outcome)
        return
    binding.functions[offer.role] = outcome
    if trial.failures and trial.failures[-1][1].kind in ("hang", "crash"):
        binding.dead[offer.role] = trial.failures[-1][1]


def _narrow_the_trainer(binding: Binding, channel: Channel, recognise: Recognise) -> None:
    """A trainer is for one feature if the cost that it records is."""
    trainer, cost = binding.functions.get("fit"), binding.functions.get("cost")
    if trainer and cost and cost.conventions.ignores_columns and trainer.offer.calls(cost.offer):
        columns = trainer.conventions.domain.columns or cost.conventions.domain.columns
        if columns != trainer.conventions.domain.columns and trainer.resembles:
            _try(replace(trainer.offer, columns=columns), binding, channel, recognise)


def _consider_rival(offer: Offer, binding: Binding, channel: Channel, recognise: Recognise) -> None:
    """Between definitions of equal standing, one with a known mistake is the one to show."""
    chosen = binding.functions.get(offer.role)
    equal = chosen and chosen.resembles and not (chosen.offer.exact or chosen.offer.pinned)
    equal = equal and not (offer.lesser or offer.obstacle or offer.guessed or offer.other_method)
    steered = offer.role != "fit" or {"alpha", "max_iterations"} <= set(offer.takes)
    if (
        chosen
        and equal
        and steered
        and offer.role in _RIVALLED
        and not binding.runs(offer, sound=True)
    ):
        trial = _trial(offer, binding, channel)
        if not trial.match and isinstance(known_mistake(offer, trial, recognise), Function):
            wrong = judge(offer, trial, recognise)
            if isinstance(wrong, Function):
                binding.functions[offer.role], offer = wrong, chosen.offer
    binding.others += [offer] * (offer.sure and not offer.obstacle)


def _trial(offer: Offer, binding: Binding, channel: Channel) -> Trial:
    """The sound functions of the same file tell what to try first, and what not to."""
    sound = [function for function in binding.functions.values() if function.resembles]

    def transposed(layout: Message) -> bool:
        return str(layout.get("form")).startswith("a sample")

    # Samples in columns, in one function alone, would be a missing transpose.
    if sound and not any(transposed(function.layout) for function in sound):
        offer = replace(offer, layouts=[one for one in offer.layouts if not transposed(one)])
    narrow = any(function.conventions.domain.columns == 2 for function in sound)
    if offer.role in SCALERS and narrow and not offer.foreign:
        offer = replace(offer, one_feature=True)
    forms = {function.layout.get("form") for function in sound}
    return arrange(offer, channel, prefer=lambda layout: layout.get("form") in forms)


def _is_a_sideline(offer: Offer, binding: Binding) -> bool:
    return offer.role == "solve" and "fit" in binding.functions and not offer.foreign


def _still_unbound(binding: Binding) -> list[Unbound]:
    """Each definition once, and mattering only if nothing else covers it."""
    left: list[Unbound] = []
    for one in sorted(binding.unbound, key=lambda one: not one.matters):
        offer = one.offer
        if binding.holds(offer) or any(_same(offer, other.offer) for other in left):
            continue
        stepping = binding.functions.keys() & _STEPPING
        covered = offer.role in binding.functions or binding.runs(offer)
        covered |= bool(stepping) and offer.role not in ("fit", "cost", *SCALERS)
        covered |= offer.role in SCALERS and offer.obstacle is not None
        # A loop that only repeats a checked step, and prints or plots, adds little to it.
        covered |= (
            offer.role == "fit"
            and one.mute
            and any(offer.calls(binding.functions[r].offer) for r in stepping)
        )
        left.append(replace(one, matters=one.matters and not covered))
    return left


def _in_another_role(one: Offer, other: Offer) -> bool:
    return _same(one, other) and one.role != other.role


def _same(one: Offer, other: Offer) -> bool:
    pinned_apart = one.pinned and other.pinned and one.role != other.role
    same_place = (one.name, one.file, one.line) == (other.name, other.file, other.line)
    return same_place and not pinned_apart
