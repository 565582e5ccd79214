"""A descent for several targets at once is one descent for each, side by side."""

from copy import copy
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
from msgspec.structs import replace as changed

from linreg_spec.binding.hints import names_a_cost
from linreg_spec.binding.loading.facts import Leaf, Run, Site
from linreg_spec.binding.loading.program import Program
from linreg_spec.binding.runs.costs import as_costs
from linreg_spec.binding.runs.descents import Kind, Reading, Recogniser
from linreg_spec.binding.runs.snapshots import Watched
from linreg_spec.methods.conventions import COSTS
from linreg_spec.numerics.probes import decimals_of, mismatch

_MOST_TARGETS = 8


def for_each_target(program: Program, watched: Watched, or_wrong: bool = True) -> list[Reading]:
    """Empty unless they all follow one method, or all make one mistake."""
    shapes = (
        watched.first[path].numbers.shape for path in filter(watched.is_stepped, watched.movers)
    )
    counts = {count for shape in shapes if len(shape) == 2 and min(shape) > 1 for count in shape}
    for count in sorted(count for count in counts if count <= _MOST_TARGETS):
        read = partial(_reading, program, watched.run, count, or_wrong)
        readings = [read(0)]
        if readings[0].kind in (Kind.RIGHT, Kind.WRONG):
            readings += map(read, range(1, count))
            targets = {
                one.trace.descent.problem.y.tobytes()
                for one in readings
                if one.guess and one.trace.descent
            }
            if len(set(map(_outline, readings))) == 1 and len(targets) == count:
                return readings
    return []


def other_costs(program: Program, readings: list[Reading]) -> list[Site]:
    """What may be its cost, and is neither the sum nor the mean of the targets' own."""
    watched = readings[0].watched
    runs, feeds = [watched.run, *map(program.run, watched.run.children[:1])], watched.loop.feeds
    family = program.family(watched.loop.uses)
    squaring = {one.short_name for one in family if "square" in one.operations}
    # A library's gradient is that of the loss, so right steps vouch for it.
    by_library = "backward" in watched.loop.operations
    losses = [{*one.calls} for run in runs for one in run.sites if by_library and one.name in feeds]
    return [
        site
        for site in watched.run.sites
        if "square" in site.operations or squaring & {*site.calls} or names_a_cost(site.name)
        if site.notes and {*site.calls} - {"item", "detach", "float"} not in losses
        if not _is_their_cost(readings, site)
    ]


def _is_their_cost(readings: list[Reading], site: Site) -> bool:
    for each in zip(*(as_costs(reading, site) for reading in readings), strict=False):
        values, m = each[0].values, each[0].problem.m
        total = np.sum([[*map(one.problem.plain_cost, one.thetas)] for one in each], axis=0)
        for scale, count in product(COSTS, (1, len(each))):
            if mismatch(values, scale.own(total / count, m), decimals_of([values])) < 1e-4:
                return True
    return False


def _reading(program: Program, run: Run, count: int, or_wrong: bool, target: int) -> Reading:
    """Of the run as it would be with that one target alone."""

    def alone(leaf: Leaf) -> Leaf:
        axes = [axis for axis, length in enumerate(leaf.numbers.shape) if length == count]
        return changed(leaf, values=np.take(leaf.numbers, [target], axes[-1])) if axes else leaf

    def seen(number: int) -> Run:
        whole = program.run(number)
        snapshots = [
            changed(one, leaves={path: alone(leaf) for path, leaf in one.leaves.items()})
            for one in whole.snapshots
        ]
        return changed(whole, snapshots=snapshots, targets=count)

    narrowed = copy(program)
    narrowed.run = cache(seen)
    recogniser = Recogniser(narrowed, narrowed.run(run.id))
    reading = recogniser.reading if or_wrong else recogniser.exact or recogniser.unknown
    is_certain = reading.kind != Kind.WRONG or reading.explanation
    return reading if is_certain else replace(reading, kind=Kind.UNKNOWN)


def _outline(reading: Reading) -> object:
    descent, mistake = reading.trace.descent, reading.explanation and reading.explanation.mistake
    return reading.kind, descent and (str(descent.method), descent.alpha), mistake and mistake.id
