"""What a check found besides the laws' results, in the words of the report."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from linreg_spec.candidate import conventions as listed
from linreg_spec.candidate.binding import Binding
from linreg_spec.candidate.describing import describe
from linreg_spec.candidate.function import Function
from linreg_spec.candidate.offer import Offer
from linreg_spec.candidate.target import Target
from linreg_spec.checking.results import Bound
from linreg_spec.checking.runner import Runner
from linreg_spec.worker.layouts import Layout
from linreg_spec.worker.wire import Message


@dataclass(frozen=True)
class Findings:
    binding: Binding
    greeting: Message
    target: Target | None
    runner: Runner

    @property
    def broken_cells(self) -> list[str]:
        source = self.target.sources.get(str(self.target.path)) if self.target else None
        return source.broken_cells if source else []

    @property
    def script_loop(self) -> str | None:
        """Where the script descends in a loop of its own."""
        line = self.greeting.get("descent_line")
        return self.runner.locate(str(self.target.path), line) if line and self.target else None

    def bound(self, function: Function) -> Bound:
        offer, conventions = function.offer, function.found or function.conventions
        named = describe(function, conventions)
        if not function.resembles:
            # The rest cannot be told from wrong results.
            named = {name: named[name] for name in ("cost", "gradient") if name in named}
        if named.get("scaling") == "none":
            del named["scaling"]
        if decimals := conventions.decimals:
            named["precision"] = f"{conventions.precision.dtype}, rounded to {decimals} decimals"
        layout = str(Layout(**function.layout)) if function.layout else ""
        layout = {"should_stop": "", "predict": "through its predictions for new rows"}.get(
            function.role, layout
        )
        return Bound(function.role, offer.name, self._place(offer), offer.signature, layout, named)

    def assumptions(self) -> Iterator[str]:
        for path, source in self.target.sources.items() if self.target else ():
            own = self.target and path == str(self.target.path)
            file = "" if own else f"{os.path.basename(path)}: "
            yield from (file + text for text in source.assumptions)
        yield from self.greeting.get("assumptions", [])
        for function in self.runner.functions.values():
            yield from function.offer.assumptions
            if function.layout.get("old_arrays"):
                yield "an array of one element was let stand for a number, as NumPy did before 2.4"

    def notes(self) -> Iterator[str]:
        if trainer := self.runner.functions.get("fit"):
            yield from _limits(trainer)
        for left in self.binding.unbound:
            yield f"{self._at(left.offer)} was not checked as {left.offer.role}: {left.reason}"
        for offer in self.binding.others:
            shared = offer.name in [
                function.offer.name for function in self.runner.functions.values()
            ]
            picked = "rename it to check it" if shared else f"TARGET:{offer.name} picks it"
            yield f"{self._at(offer)} could also be the {offer.role}, and was not checked; {picked}"
        yield from self.broken_cells
        if self.script_loop and self.runner.functions:
            yield f"the loop in the script ({self.script_loop}) was not run"

    def _place(self, offer: Offer) -> str:
        return self.runner.locate(offer.file, offer.line)

    def _at(self, offer: Offer) -> str:
        return f"{offer.name} ({self._place(offer)})".removesuffix(" ()")


def _limits(trainer: Function) -> Iterator[str]:
    conventions, name = trainer.conventions, trainer.offer.name
    if rate := conventions.rate:
        yield f"the rate of {name} is hard-coded ({rate:g}), so no other rate was checked"
    if not trainer.takes("max_iterations"):
        yield f"{name} takes no iteration count, so only its final θ and its history were checked"
    if (fewest := conventions.fewest_steps) > 1:
        yield f"{name} raises an error for a small count, so it was run for {fewest} steps or more"
    if conventions.start == listed.VARIES:
        yield f"the start of {name} varies from call to call, so only where it ends was checked"
    unlisted = conventions.stop.kind == listed.UNLISTED
    if unlisted and trainer.takes("threshold") and trainer.resembles:
        yield f"the stop rule of {name} is not on the list, so its stopping step was not checked"
