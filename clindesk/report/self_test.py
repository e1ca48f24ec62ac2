"""Runs a known study, and says whether this installation gives its numbers."""

import json
from dataclasses import dataclass

from clindesk.engine.assessment import Assessment
from clindesk.engine.classifiers import CLASSIFIERS
from clindesk.engine.examples import synthetic_visits
from clindesk.engine.job import Job
from clindesk.engine.plan import Entry, Plan, Validation
from clindesk.engine.proposal import propose_roles
from clindesk.engine.run import run
from clindesk.paths import RESOURCES
from clindesk.tables.build import build_table
from clindesk.tables.read import sheet_from_text
from clindesk.text import listing, tr

EXPECTED = RESOURCES / "self_test.json"


@dataclass(frozen=True)
class SelfTest:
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
    plan = Plan(roles, tuple(map(Entry, CLASSIFIERS)), Validation(folds=4, repeats=1))
    return Assessment(run(table, plan, job))


def figures_of(a: Assessment) -> dict[str, float]:
    figures: dict[str, float] = {}
    for key in a.result.evaluations:
        auc = a.estimate(key, "auc")
        figures |= {
            f"{key}.auc": auc.value,
            f"{key}.auc_low": auc.low,
            f"{key}.brier": a.estimate(key, "brier").value,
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
