"""Gets a worker ready, and measures how fast this machine fits."""

import time

import numpy as np

from clindesk.engine.models.classifier import Classifier, Training
from clindesk.engine.models.registry import CLASSIFIERS

_ROWS, _FEATURES = 300, 15
_IN_BULK = 1.2  # in a whole job, a fit takes about so many times as long as the best of these


def warm_up(worker: int) -> float:
    """Load what the first run would otherwise wait for. Return the pace: see `Pool.seconds`.

    The first two workers start from opposite ends, so that each finds half of the compiling done.
    The second goes on to the other classifiers' kernels, while a first run can use the first.
    A long run replaces it with one of a higher number.
    """
    # Those that share kernels share a package, and so go to one worker.
    ordered = sorted(CLASSIFIERS.values(), key=lambda each: type(each).__module__)
    usual = [classifier for classifier in ordered if classifier.by_default]
    for classifier in usual[:: -1 if worker % 2 else 1]:
        classifier.warm_up()
    expected = sum(each.seconds(_ROWS, _FEATURES, 2, [each.defaults()], 1) for each in usual)
    pace = _IN_BULK * sum(map(_time_of_a_fit, usual)) / expected
    if worker == 1:
        for classifier in reversed(ordered):
            if classifier.fast_path and not classifier.by_default:
                classifier.warm_up()
    return pace


def _time_of_a_fit(classifier: Classifier) -> float:
    random = np.random.RandomState(0)
    x = random.normal(size=(_ROWS, _FEATURES))
    outcome = (x[:, :4].sum(axis=1) > 1.5 * random.normal(size=_ROWS)).astype(int)
    training, times = Training(x, outcome[None], classes=2, seed=0), []
    for _ in range(4):  # the quickest is the one that other work disturbed least
        start = time.perf_counter()
        classifier.score_many(training, [classifier.defaults()], x[: _ROWS // 10])
        times.append(time.perf_counter() - start)
    return min(times)
