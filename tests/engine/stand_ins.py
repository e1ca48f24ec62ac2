"""Tasks for the workers, which import them by this module's name."""

import os
import time

from clindesk.engine.fitting.evaluation import evaluate_fit


def square(context, number):
    print("a library's chatter must not reach the pipe")
    return context + number**2


def three_times_slower(worker):
    return 3.0


def wait_for_ever(context, *arguments):
    time.sleep(3600)


def tree_dies(fitter, key, *arguments):
    if key == "tree":
        os._exit(1)
    return evaluate_fit(fitter, key, *arguments)


def tree_raises(fitter, key, *arguments):
    if key == "tree":
        raise ValueError("no luck")
    return evaluate_fit(fitter, key, *arguments)
