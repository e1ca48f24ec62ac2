"""How the patients are split into those that train and those that test."""

from dataclasses import dataclass
from typing import Literal

from clindesk.text import mark

Scheme = Literal["stratified", "kfold", "loo", "holdout"]
SCHEMES: dict[Scheme, str] = {
    "stratified": mark("Stratified k-fold"),
    "kfold": mark("Plain k-fold"),
    "loo": mark("Leave-one-out"),
    "holdout": mark("Hold-out"),
}
SCHEME_HELP: dict[Scheme, str] = {
    "stratified": mark(
        "Patients are dealt into k folds, each with the same mix of classes. Each fold in turn is "
        "tested by a model that learnt from the others. The usual choice."
    ),
    "kfold": mark("The same, but dealt without looking at the outcome, so the mix varies."),
    "loo": mark(
        "Each patient in turn is tested by a model that learnt from all the others. Slow, and no "
        "more reliable than repeated k-fold."
    ),
    "holdout": mark(
        "One part of the patients is set aside and tested once. Quick, but only precise with "
        "thousands of patients."
    ),
}
DEFAULT_FOLDS = 10


@dataclass(frozen=True)
class Validation:
    scheme: Scheme = "stratified"
    folds: int = DEFAULT_FOLDS
    repeats: int = 3
    test_share: float = 0.25  # of a hold-out
    inner_folds: int = 3
    seed: int = 0
