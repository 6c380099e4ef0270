"""Intervals and tests whose sampling unit is the task: seeds at temperature 0 are not independent."""

from collections.abc import Iterable, Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean, pvariance, quantiles
from typing import NamedTuple

_Z_95 = NormalDist().inv_cdf(0.975)


class Proportion(NamedTuple):
    successes: int
    trials: int

    @property
    def rate(self) -> float:
        return self.successes / self.trials


class Estimate(NamedTuple):
    """A value with its 95% confidence interval."""

    value: float
    low: float
    high: float


class FiveNumberSummary(NamedTuple):
    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float


def pool_proportions(proportions: Iterable[Proportion]) -> Proportion:
    proportions = list(proportions)
    return Proportion(sum(item.successes for item in proportions), sum(item.trials for item in proportions))


def estimate_clustered_rate(clusters: Sequence[Proportion]) -> Estimate:
    """Wilson's score interval on the effective sample size.

    That size lies between the number of clusters (if each one's trials agree) and the number of trials.
    """
    total, cluster_count = pool_proportions(clusters), len(clusters)
    rate = total.rate
    effective_size: float = cluster_count
    if len({cluster.rate for cluster in clusters}) > 1:
        residual_sum_of_squares = sum(
            (cluster.successes - rate * cluster.trials) ** 2 for cluster in clusters
        )
        variance = residual_sum_of_squares * cluster_count / (cluster_count - 1) / total.trials**2
        effective_size = min(max(rate * (1 - rate) / variance, cluster_count), total.trials)
    shrinkage = _Z_95**2 / effective_size
    centre = (rate + shrinkage / 2) / (1 + shrinkage)
    half_width = _Z_95 * sqrt((rate * (1 - rate) + shrinkage / 4) / effective_size) / (1 + shrinkage)
    return Estimate(rate, max(0, centre - half_width), min(1, centre + half_width))


def estimate_paired_difference(differences: Sequence[float]) -> Estimate:
    """Bonett and Price's adjusted Wald interval. Two pseudo-observations keep its width above zero."""
    adjusted = [*differences, 1, -1]
    centre, half_width = fmean(adjusted), _Z_95 * sqrt(pvariance(adjusted) / len(adjusted))
    return Estimate(fmean(differences), max(-1, centre - half_width), min(1, centre + half_width))


def count_signs(differences: Sequence[float]) -> tuple[int, int]:
    """Returns the numbers of positive and of negative differences."""
    return sum(value > 0 for value in differences), sum(value < 0 for value in differences)


def compute_sign_test(positive_count: int, negative_count: int) -> float:
    """Returns the exact two-sided p-value. With one seed, this is McNemar's test."""
    count = positive_count + negative_count
    tail = sum(comb(count, successes) for successes in range(min(positive_count, negative_count) + 1))
    return min(1.0, 2 * tail / (1 << count))


def apply_holm_correction(p_values: Sequence[float]) -> list[float]:
    adjusted = [0.0] * len(p_values)
    running_maximum = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running_maximum = max(running_maximum, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = running_maximum
    return adjusted


def summarise_distribution(values: Sequence[float]) -> FiveNumberSummary:
    lower, median, upper = quantiles(values, method="inclusive")
    return FiveNumberSummary(min(values), lower, median, upper, max(values))
