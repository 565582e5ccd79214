"""Choose a function for each role, and say why any that was found cannot be checked."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from linreg_spec.candidate import conventions as listed
from linreg_spec.candidate.arranging import Trial, arrange
from linreg_spec.candidate.channel import Channel
from linreg_spec.candidate.function import CallFailed, Function
from linreg_spec.candidate.identify_descent import CLOSED_FORM
from linreg_spec.candidate.identify_ending import identify_history, identify_stop
from linreg_spec.candidate.offer import Offer
from linreg_spec.candidate.probes import Match
from linreg_spec.numerics.ball import Unsuitable
from linreg_spec.worker.wire import ROLES, SCALERS, Message

# Given a function that fits no convention, gives it back under those in which a known mistake
# predicts its results; or the name of another method that does; or None.
Recognise = Callable[[Function], Function | str | None]

_LOOKED_INTO = 6
_DESCENT = ("fit", "descent_step")


@dataclass(frozen=True)
class Unbound:
    offer: Offer
    reason: str
    matters: bool
    """It surely plays its role, so the code as a whole has not been checked."""


@dataclass
class Binding:
    functions: dict[str, Function] = field(default_factory=dict)
    unbound: list[Unbound] = field(default_factory=list)
    others: list[Offer] = field(default_factory=list)
    """Definitions that fit a role less well than the one that was checked."""
    dead: dict[str, CallFailed] = field(default_factory=dict)
    """Functions that hung or crashed on the probes. They are not called again."""


def bind(offers: list[Offer], channel: Channel, recognise: Recognise) -> Binding:
    binder = _Binder(channel, recognise)
    for role in ROLES:
        for offer in offers:
            if offer.role == role:
                binder.consider(offer)
    return binder.finish()


class _Binder:
    def __init__(self, channel: Channel, recognise: Recognise) -> None:
        self.channel, self.recognise = channel, recognise
        self.binding = Binding()
        self.functions = self.binding.functions
        self.sound: list[Function] = []

    def consider(self, offer: Offer) -> None:
        taken = any(_same(offer, function.offer) for function in self.functions.values())
        descends = offer.role == "solve" and "fit" in self.functions and not offer.exact
        if taken and offer.role != "predict":
            return
        if offer.role in self.functions or descends:
            self.binding.others += [offer] * (offer.sure and not offer.obstacle)
        elif offer.obstacle:
            self._leave(offer, offer.obstacle)
        else:
            offer = replace(offer, layouts=list(filter(self._is_consistent, offer.layouts)))
            self._judge(offer, arrange(offer, self.channel, self._is_familiar))

    def finish(self) -> Binding:
        trainer = self.functions.get("fit") or self.functions.get("solve")
        if trainer and trainer.offer.predicts and "predict" not in self.functions:
            self.functions["predict"] = replace(
                trainer, offer=replace(trainer.offer, role="predict")
            )
        bound = [function.offer for function in self.functions.values()]
        self.binding.unbound = [
            replace(left, matters=left.matters and not self._is_covered(left.offer))
            for left in self.binding.unbound
            if not any(_same(left.offer, offer) and offer.role != "solve" for offer in bound)
            if not (left.offer.role == "fit" and self._is_solved_exactly(left.offer))
        ]
        return self.binding

    def _is_covered(self, offer: Offer) -> bool:
        """Another function plays its role, or it was run as part of a trainer."""
        descent = [self.functions[role].offer for role in _DESCENT if role in self.functions]
        if offer.role == "fit":
            return "fit" in self.functions or any(
                offer.calls(step) and not offer.takes for step in descent
            )
        return (
            offer.role in self.functions
            or (bool(descent) and offer.role not in ("cost", *SCALERS))
            or any(trainer.calls(offer) for trainer in descent)
        )

    def _is_solved_exactly(self, offer: Offer) -> bool:
        solver = self.functions.get("solve")
        unsteered = (
            not {"alpha", "max_iterations"} <= set(offer.takes) or offer.role in self._penalties
        )
        return solver is not None and _same(offer, solver.offer) and unsteered

    _penalties: tuple[str, ...] = ()

    def _is_familiar(self, layout: Message) -> bool:
        return any(layout.get("form") == f.layout.get("form") for f in self.functions.values())

    def _is_consistent(self, layout: Message) -> bool:
        """Samples in columns, in one function alone, would be a missing transpose."""
        forms = [str(function.layout.get("form")) for function in self.sound]
        transposed = str(layout.get("form")).startswith("a sample")
        return not transposed or not forms or any(form.startswith("a sample") for form in forms)

    def _judge(self, offer: Offer, trial: Trial) -> None:
        if trial.match and trial.match.obstacle:
            self._judge_closed_form(offer, trial.match)
        elif trial.match:
            self.sound.append(trial.match.function)
            self._take(trial.match.function, descends=True)
        elif (
            not offer.exact
            and offer.role != "cost"
            and any(f.role in _DESCENT and f.offer.calls(offer) for f in self.sound)
        ):
            self._leave(
                offer, "it is no such function by itself, and was checked through its caller"
            )
        elif not self._judge_by_mistake(offer, trial):
            (self._judge_misses if trial.misses else self._judge_failures)(offer, trial)

    def _judge_closed_form(self, offer: Offer, match: Match) -> None:
        steered = "alpha" in offer.takes
        if match.obstacle != CLOSED_FORM or not steered:
            self._penalties = ("fit",)
            self._leave(offer, str(match.obstacle))
        elif offer.switch:
            advice = (
                f"; to check its descent, set `{offer.switch}` under `arguments` in the settings"
            )
            self._leave(offer, CLOSED_FORM + advice)
        else:
            self._take(match.function)

    def _judge_by_mistake(self, offer: Offer, trial: Trial) -> bool:
        misshapen = [function for function, failure in trial.failures if failure.kind == "shape"]
        raised = [function for function, failure in trial.failures if failure.kind == "raised"]
        misses = [match.function for match in sorted(trial.misses, key=lambda match: match.error)]
        if (
            offer.role in SCALERS
            and not offer.sure
            and any(f.role in SCALERS and _same(f.offer, offer) for f in self.sound)
        ):
            return False
        for function in misses[:_LOOKED_INTO] + misshapen[:2] + raised[:2]:
            known = self.recognise(function)
            if isinstance(known, str) and not offer.exact:
                self._leave(offer, f"it is {known}, which the specification does not cover")
                return True
            if isinstance(known, Function):
                self._take(known)
                return True
        return False

    def _judge_misses(self, offer: Offer, trial: Trial) -> None:
        # Where the signature is the reference's, so is the layout.
        best = trial.misses[0] if offer.exact else min(trial.misses, key=lambda match: match.error)
        hard_coded = offer.role == "fit" and "alpha" not in offer.takes
        if offer.exact or offer.foreign:
            self._take(best.function)
        elif offer.role in (*_DESCENT, "solve") and offer.other_method:
            self._leave(
                offer,
                f"it is not plain batch descent; `{offer.other_method}` suggests another method",
            )
        elif hard_coded or (offer.role == "solve" and offer.repeats):
            self._leave(
                offer,
                "its rate cannot be set, and its result is neither the solution nor on a known path to it",
            )
        elif best.function.conventions.domain.scaler:
            self._leave(offer, "it scales its features in a way that was not recognised")
        elif offer.sure:
            self._take(best.function)
        else:
            self._leave(offer, "its results are not those of this role")

    def _judge_failures(self, offer: Offer, trial: Trial) -> None:
        function, failure = trial.failures[-1]
        if failure.kind not in ("fault", "crash", "hang", "unavailable"):
            telling = [
                pair
                for pair in trial.failures
                if pair[1].kind in ("nothing", "shape", "unreadable")
            ]
            function, failure = (trial.failures if offer.exact else telling or trial.failures)[0]
        endless = offer.role in ("fit", "solve") and "max_iterations" not in offer.takes
        whole = "theta" in offer.takes and offer.role in ("cost", "derivative")
        if failure.kind == "unavailable":
            self._leave(offer, str(failure), always=offer.role in _DESCENT)
        elif failure.kind == "hang" and endless:
            self._leave(offer, f"{failure}, and has no count to shorten it; try a longer --timeout")
        elif (
            offer.exact
            or offer.foreign
            or (offer.sure and failure.kind in ("fault", "crash", "hang"))
            or (
                offer.sure
                and whole
                and (failure.kind == "nothing" or (failure.kind, offer.role) == ("shape", "cost"))
            )
        ):
            self.functions[offer.role] = function
            if failure.kind in ("crash", "hang"):
                self.binding.dead[offer.role] = failure
        else:
            self._leave(offer, f"no array layout that was tried worked ({failure})")

    def _take(self, function: Function, descends: bool = False) -> None:
        if function.role == "fit":
            function = replace(function, descends=descends).following(
                history=listed.NO_HISTORY, stop=listed.StopRule(listed.UNLISTED)
            )
            with suppress(CallFailed, Unsuitable):
                function = self._with_ending(function, descends)
        self.functions[function.role] = function

    def _with_ending(self, trainer: Function, descends: bool) -> Function:
        if not trainer.takes("max_iterations"):
            trainer = trainer.following(built_in_threshold=1.0)
        history = identify_history(trainer)
        if not descends:
            return history.function
        reads = trainer.via.get("reads", {})
        whole = history.function.conventions.history in listed.WHOLE_HISTORIES
        if (
            history.close
            or trainer.offer.exact
            or trainer.offer.foreign
            or (whole and reads.get("costs_named"))
        ):
            trainer = history.function
        elif isinstance(known := self.recognise(history.function), Function):
            trainer = known
        return identify_stop(trainer)

    def _leave(self, offer: Offer, reason: str, always: bool = False) -> None:
        self.binding.unbound.append(Unbound(offer, reason, offer.sure or always))


def _same(one: Offer, other: Offer) -> bool:
    return (one.name, one.file, one.line) == (other.name, other.file, other.line) and not (
        one.exact and other.exact and one.role != other.role
    )
