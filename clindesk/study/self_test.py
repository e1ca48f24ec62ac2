"""Runs a known study, and says whether this installation gives its numbers."""

import json
from dataclasses import dataclass

from clindesk.engine.data.proposal import propose_roles
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.jobs.job import Job
from clindesk.paths import RESOURCES
from clindesk.study.examples import synthetic_visits
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text
from clindesk.text import listing, tr

EXPECTED = RESOURCES / "self_test.json"


@dataclass(frozen=True)
class SelfTest:
    """The figures of a known study on this computer, and the names of any that are wrong."""

    figures: dict[str, float]
    wrong: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.wrong

    def describe(self) -> str:
        if self.passed:
            return tr(
                "This installation gives the right numbers: all {count} figures of a known study "
                "match.",
                count=len(self.figures),
            )
        return tr(
            "This installation gives wrong numbers ({figures}). Do not rely on it: install "
            "ClinDesk again.",
            figures=listing(self.wrong),
        )


def known_study(job: Job) -> Assessment:
    table = build_table(sheet_from_text(synthetic_visits(), "self-test"))
    roles = propose_roles(table, "kidney_disease", "patient")
    plan = Plan(
        roles,
        tuple(map(ClassifierSpec, CLASSIFIERS)),
        Validation(StratifiedKFold(folds=4, repeats=1)),
    )
    return Assessment(run(table, plan, job))


def figures_of(assessment: Assessment) -> dict[str, float]:
    figures: dict[str, float] = {}
    for key in assessment.result.evaluations:
        auc = assessment.estimate(key, "auc")
        figures |= {
            f"{key}.auc": auc.value,
            f"{key}.auc_low": auc.low,
            f"{key}.brier": assessment.estimate(key, "brier").value,
        }
    return figures


def self_test(job: Job) -> SelfTest:
    """The expected file gives each figure with the difference that rounding can explain."""
    figures = figures_of(known_study(job))
    expected = json.loads(EXPECTED.read_text(encoding="utf-8"))
    wrong = (
        name
        for name, (value, tolerance) in expected.items()
        if not abs(figures.get(name, float("nan")) - value) <= tolerance
    )
    return SelfTest({name: figures[name] for name in expected if name in figures}, tuple(wrong))
