"""A suite's figures, each with a 95% interval.

Repeats of one case are not independent, so each case counts once, with the mean of its repeats.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, quantiles

from runner.evals.trial import Trial

_Z = 1.96
_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Summary:
    cases: int
    trials: int
    right: Estimate
    false_success: Estimate
    turns: Estimate
    seconds: Estimate
    tokens: Estimate
    cost_usd: Estimate | None


def summarise(trials: Sequence[Trial]) -> Summary:
    by_case: dict[str, list[Trial]] = {}
    for trial in sorted(trials, key=lambda trial: trial.case):
        by_case.setdefault(trial.case, []).append(trial)

    def means(figure: Callable[[Trial], float]) -> list[float]:
        return [fmean(map(figure, repeats)) for repeats in by_case.values()]

    is_priced = all(trial.cost_usd is not None for trial in trials)
    return Summary(
        cases=len(by_case),
        trials=len(trials),
        right=_wilson(means(lambda trial: trial.is_right)),
        false_success=_wilson(means(lambda trial: trial.is_false_success)),
        turns=_bootstrap(means(lambda trial: trial.turns)),
        seconds=_bootstrap(means(lambda trial: trial.seconds)),
        tokens=_bootstrap(means(lambda trial: trial.tokens)),
        cost_usd=_bootstrap(means(lambda trial: trial.cost_usd or 0)) if is_priced else None,
    )


def _wilson(rates: list[float]) -> Estimate:
    rate, spread = fmean(rates), _Z**2 / len(rates)
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(rate * (1 - rate) * spread + spread**2 / 4) / (1 + spread)
    return Estimate(rate, max(0, centre - half), min(1, centre + half))


def _bootstrap(values: list[float]) -> Estimate:
    chance = random.Random(0)
    cuts = quantiles((fmean(chance.choices(values, k=len(values))) for _ in range(_RESAMPLES)), n=40)
    return Estimate(fmean(values), cuts[0], cuts[-1])
