import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

from clindesk.engine.metrics.thresholds import proposed


@pytest.mark.parametrize(
    "prevalence", [0.01, 0.1, 0.19, 0.21, 0.24, 0.29, 0.3, 0.5, 0.7, 0.77, 0.95]
)
def test_true_risks_with_an_auc_of_075_recognise_over_a_third_of_each_class(prevalence):
    gap = np.sqrt(2) * norm.ppf(0.75)
    scores = norm.ppf(np.linspace(0.0005, 0.9995, 1000))
    others, cases = expit(logit(prevalence) + gap * np.array([scores - gap / 2, scores + gap / 2]))
    threshold = proposed(prevalence)
    assert np.mean(cases >= threshold) > 1 / 3
    assert np.mean(others < threshold) > 1 / 3


@pytest.mark.parametrize(
    ("prevalence", "threshold"), [(0.23, 0.2), (0.28, 0.3), (0.3, 0.5), (0.7, 0.5), (0.77, 0.8)]
)
def test_the_default_is_a_round_risk(prevalence, threshold):
    assert proposed(prevalence) == threshold
