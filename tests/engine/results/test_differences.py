import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.oneway import anova_oneway

from clindesk.engine.results.table_one import differences


def test_three_groups_are_compared_as_scipy_and_statsmodels_do():
    random = np.random.default_rng(0)
    groups = random.choice(3, 150, p=(0.5, 0.3, 0.2))
    values = (random.normal(size=150) * (1 + groups) + 0.4 * groups).round()
    parts = [values[groups == at] for at in range(3)]
    assert differences.compare_means(values, groups).p == pytest.approx(anova_oneway(parts).pvalue)
    assert differences.compare_ranks(values, groups).p == pytest.approx(stats.kruskal(*parts)[1])
    counts = stats.contingency.crosstab(values > 0, groups).count
    shares = differences.compare_shares(np.column_stack([values > 0, values <= 0]), groups)
    assert shares.p == pytest.approx(stats.chi2_contingency(counts).pvalue)


def test_fishers_test_by_simulation_is_near_the_exact_one(monkeypatch):
    counts = np.array([[6, 1], [3, 4], [2, 7]])
    exact = differences.fisher_test(counts)
    monkeypatch.setattr(differences, "_MOST_TABLES", 0)
    drawn = differences.fisher_test(counts)
    assert drawn.name != exact.name and drawn.p == pytest.approx(exact.p, abs=0.006)


def test_the_clustered_test_keeps_its_level_where_one_on_rows_does_not():
    random, patients = np.random.default_rng(1), np.arange(40).repeat(6)

    def p_values():
        values, group = random.normal(size=(2, 40))[:, patients] + 0.4 * random.normal(
            size=(2, 240)
        )
        groups = (group > 0).astype(int)
        clustered = differences.compare_clustered(values[:, None], groups, patients)
        return clustered.p, differences.compare_means(values, groups).p

    clustered, by_row = (np.array([p_values() for _ in range(600)]) < 0.05).mean(axis=0)
    assert 0.02 < clustered < 0.07 and by_row > 0.2
