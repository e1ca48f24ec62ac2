"""Runs three known studies, and says whether this installation gives their numbers."""

import json
import math
from dataclasses import dataclass, replace

from clindesk.engine.analyses.registry import add_diagnostic
from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.data.roles import ExistingScore, Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.centres import centres_of
from clindesk.engine.results.curves_by import curves_by
from clindesk.engine.results.result import Result
from clindesk.engine.results.shapley.summary import Explanation
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.jobs.job import Job
from clindesk.paths import RESOURCES
from clindesk.study.examples import synthetic_follow_up, synthetic_visits
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text
from clindesk.text import listing, tr

EXPECTED = RESOURCES / "self_test.json"
_FOLDS = Validation(StratifiedKFold(folds=4, repeats=1))


@dataclass(frozen=True)
class SelfTest:
    """The figures of the known studies on this computer, and the names of any that are wrong."""

    figures: dict[str, float]
    wrong: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.wrong

    def describe(self) -> str:
        if self.passed:
            return tr(
                "This installation gives the right numbers: all {count} known figures match.",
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
    keys = (key for key, one in CLASSIFIERS.items() if not one.objection(timed=False))
    return Assessment(run(table, Plan(roles, tuple(map(ClassifierSpec, keys)), _FOLDS), job))


def known_prognosis(job: Job) -> Assessment:
    """Relapse by five years, with death competing. The stages stand in for centres."""
    table = build_table(sheet_from_text(synthetic_follow_up(), "self-test"))
    timing = Timing("follow_up_months", 60, ("death",), also_at=(24,))
    predictors = ("cea", "age", "positive_nodes")
    roles = Roles("status", "relapse", predictors, centre="stage", timing=timing)
    classifiers = (ClassifierSpec("cox"), ClassifierSpec("logistic"))
    return Assessment(run(table, Plan(roles, classifiers, _FOLDS), job))


def known_marker(job: Job) -> Result:
    """Creatinine alone, with no classifier."""
    table = build_table(sheet_from_text(synthetic_visits(), "self-test"))
    roles = propose_roles(table, "kidney_disease", "patient")
    roles = replace(roles, existing_scores=(ExistingScore("creatinine"),))
    return run(table, Plan(roles, (), _FOLDS), job)


def all_figures(job: Job) -> dict[str, float]:
    study, prognosis = known_study(job), known_prognosis(job)
    centres = centres_of(prognosis, "cox")
    assert centres
    explained = add_diagnostic(study.result, "explanation", "logistic", job).diagnostics[-1]
    assert isinstance(explained, Explanation)
    (marker,) = known_marker(job).panel.markers
    gray = curves_by(prognosis.result.table.column("stage"), prognosis.result.dataset).test
    assert gray
    return {
        **_figures(study, ""),
        "odds_ratio": math.exp(study.ratios.of_complete.adjusted[0].value),
        **_figures(prognosis, "prognosis."),
        "hazard_ratio": math.exp(prognosis.ratios.of_complete.adjusted[0].value),
        "observed_risk": prognosis.predictions("cox").observed_share,
        "c_index": prognosis.estimate("cox", "c_index").value,
        "pooled_auc": centres.pooled["auc"].mean.value,
        "earlier_auc": prognosis.horizons[0].metrics["auc"].value,
        "gray_chi_square": gray.chi_square,
        "largest_effect": float(explained.mean_effects[0]),
        "marker_auc": marker.auc.value,
        "marker_cutoff": marker.cutoffs()[0].value or math.nan,
    }


def _figures(assessment: Assessment, prefix: str) -> dict[str, float]:
    figures: dict[str, float] = {}
    for key in assessment.result.evaluations:
        auc = assessment.estimate(key, "auc")
        figures |= {
            f"{prefix}{key}.auc": auc.value,
            f"{prefix}{key}.auc_low": auc.low,
            f"{prefix}{key}.brier": assessment.estimate(key, "brier").value,
        }
    return figures


def self_test(job: Job) -> SelfTest:
    """Checks the known studies against a file of figures, each with its allowance for rounding."""
    figures = all_figures(job)
    expected = json.loads(EXPECTED.read_text(encoding="utf-8"))
    wrong = (
        name
        for name, (value, tolerance) in expected.items()
        if not abs(figures.get(name, float("nan")) - value) <= tolerance
    )
    return SelfTest({name: figures[name] for name in expected if name in figures}, tuple(wrong))
