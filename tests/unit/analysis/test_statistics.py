import random

import pytest
from scipy import stats

from lessmore_analysis.statistics import (
    Proportion,
    apply_holm_correction,
    compute_sign_test,
    estimate_clustered_rate,
    estimate_paired_difference,
    summarise_distribution,
)


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (0, 20), (1, 20), (13, 20), (20, 20), (81, 263)])
def test_with_one_seed_the_interval_is_wilsons(successes, trials):
    interval = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    estimate = estimate_clustered_rate([Proportion(int(task < successes), 1) for task in range(trials)])
    assert estimate == pytest.approx((successes / trials, interval.low, interval.high))


@pytest.mark.parametrize("solved_count", [0, 7, 20])
def test_seeds_that_always_agree_do_not_narrow_the_interval(solved_count):
    def estimate_rate(seed_count):
        return estimate_clustered_rate(
            [Proportion(seed_count * (task < solved_count), seed_count) for task in range(20)]
        )

    assert estimate_rate(3) == pytest.approx(estimate_rate(1))
    assert estimate_rate(3).high - estimate_rate(3).low > 0.15


@pytest.mark.parametrize(("alpha", "beta"), [(0.1, 0.1), (0.1, 0.4), (2, 2)])
def test_the_interval_has_about_95_per_cent_coverage(alpha, beta):
    generator = random.Random(1)

    def sample_covers_true_rate():
        rates = [generator.betavariate(alpha, beta) for _ in range(20)]
        clusters = [Proportion(sum(generator.random() < rate for _ in range(3)), 3) for rate in rates]
        _, low, high = estimate_clustered_rate(clusters)
        return low <= stats.beta.mean(alpha, beta) <= high

    assert 930 <= sum(sample_covers_true_rate() for _ in range(1000)) <= 980


def test_the_paired_interval_follows_bonett_and_price():
    win_rate, loss_rate = 9 / 22, 3 / 22
    standard_error = ((win_rate + loss_rate - (win_rate - loss_rate) ** 2) / 22) ** 0.5
    expected = (0.3, *stats.norm.interval(0.95, win_rate - loss_rate, standard_error))
    assert estimate_paired_difference([1] * 8 + [-1] * 2 + [0] * 10) == pytest.approx(expected)


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (6, 0), (2, 8), (5, 5), (900, 900), (850, 950)])
def test_the_sign_test_is_the_exact_binomial_test(wins, losses):
    assert compute_sign_test(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_the_sign_test_of_only_ties_is_1():
    assert compute_sign_test(0, 0) == 1


def test_holms_correction_keeps_the_order_of_the_tests():
    assert apply_holm_correction([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize("values", [[7], [1, 9], [5, 1, 2, 4, 3], [3, 1, 4, 1, 5, 9, 2, 6]])
def test_the_five_number_summary_has_the_linear_quantiles(values):
    assert summarise_distribution(values) == pytest.approx(
        list(stats.quantile(values, [0, 0.25, 0.5, 0.75, 1]))
    )
