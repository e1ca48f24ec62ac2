"""The scores of a permutation test's shuffles, beside the real one."""

import numpy as np

from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.plan import BEST_OF_ALL
from clindesk.report.estimates import metric_name, value_text
from clindesk.report.figures.shapes import Axis, Boxes, Mark, Plot, Rule
from clindesk.report.figures.styles import style_of
from clindesk.text import tr

_BINS = 30


def shuffle_histogram(assessment: Assessment, key: str) -> Plot:
    test = assessment.result.permutations[key]
    scores = test.shuffled[np.isfinite(test.shuffled)]
    marks: list[Mark] = []
    if len(scores):
        counts, edges = np.histogram(scores, _edges(scores))
        bottom = np.zeros(len(counts))
        marks.append(Boxes(edges[:-1], edges[1:], bottom, counts, label=tr("Outcomes shuffled")))
    if np.isfinite(test.observed):
        label = tr("Real outcomes: {score}", score=value_text(test.metric, test.observed))
        if key == BEST_OF_ALL:  # its statistic, of one repeat, would read as a second AUC
            label = tr("Real outcomes")
        marks.append(Rule(test.observed, True, style_of(assessment, key), label))
    return Plot(
        tr("{name}, on real and on shuffled outcomes", name=assessment.name(key)),
        tr(
            "The bars are the scores that luck alone gives. A real score far outside them is hard "
            "to put down to luck."
        ),
        Axis(metric_name(test.metric), percent=METRICS[test.metric].is_share),
        Axis(tr("Shuffles"), low=0),
        tuple(marks),
    )


def _edges(scores: np.ndarray) -> np.ndarray:
    """The bars' edges. Each gets as many of a stepped score's values, or they would form a comb."""
    distinct = np.unique(scores.round(9))
    if len(distinct) == 1:
        return distinct[0] + np.array([-0.005, 0.005])
    step, reach = np.diff(distinct).min(), distinct[-1] - distinct[0]
    width = step * np.ceil(reach / min(_BINS, max(5, 2 * len(scores) ** 0.5)) / step)
    return distinct[0] - step / 2 + width * np.arange((reach + step / 2) // width + 2)
