"""What a study or model file may hold, and under which tags. A released tag never changes.

To rename a class, change the code and leave its tag. To rename a field, give it its old tag.
"""

from clindesk.engine.applying.applied import AppliedRisks, Flag
from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.applying.matching import Matching, Rows
from clindesk.engine.applying.origin import Published, Recalibration
from clindesk.engine.applying.selection import ChosenRows
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.background import Background
from clindesk.engine.data.curves import Curve
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.missing import MISSING_RULES, MissingRule
from clindesk.engine.data.roles import ExistingScore, Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.data.wording import Wording
from clindesk.engine.features.imputation import Imputation
from clindesk.engine.features.preparation import Preparation
from clindesk.engine.features.terms import (
    Category,
    Empty,
    Held,
    Log,
    Number,
    Product,
    Spline,
    Typed,
)
from clindesk.engine.fitting.adjustment import Adjustment
from clindesk.engine.fitting.evaluation import Evaluation
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.nested_choice import Selection
from clindesk.engine.fitting.sigmoid import Sigmoid
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.resampling.validation import SCHEMES, Validation
from clindesk.engine.results import diagnostics
from clindesk.engine.results.permutation import Permutation
from clindesk.engine.results.reporting import Answers, Reporting, TableOne
from clindesk.engine.results.result import Result
from clindesk.engine.results.shapley.summary import Explanation, Profile
from clindesk.engine.spec.plan import ClassifierSpec, Options, Plan
from clindesk.engine.spec.search_kinds import SEARCHES, Search
from clindesk.engine.survival.censoring import Covariates
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.engine.survival.summary import FollowUpSummary
from clindesk.findings import DEFINITIONS, Finding
from clindesk.jobs.worker import Failure
from clindesk.store.codec import Stored, Vocabulary
from clindesk.study.applying import ModelStudy, OtherTable
from clindesk.study.study import Run, Study
from clindesk.tables.cleaning import dated_outcome, derivations, recipe
from clindesk.tables.sheet import Origin, ReadOptions, Sheet, SheetColumn
from clindesk.tables.table import Assumed, Column, Table

_CLASSIFIER, _METRIC = {"key": CLASSIFIERS}, {"metric": METRICS}
_FLAGS = {code for code, definition in DEFINITIONS.items() if definition.flag}

VOCABULARY = Vocabulary(
    Stored("Study", Study),
    Stored("Run", Run, {"reporting": "lens"}),
    Stored("Finding", Finding, keys={"codes": DEFINITIONS}),
    # The table
    Stored("Sheet", Sheet),
    Stored("SheetColumn", SheetColumn),
    Stored("Origin", Origin),
    Stored("ReadOptions", ReadOptions),
    Stored("Table", Table),
    Stored("Column", Column),
    Stored("Assumed", Assumed),
    Stored("Recipe", recipe.Recipe),
    Stored("SetKind", recipe.SetKind),
    Stored("SetDecimal", recipe.SetDecimal),
    Stored("SetDateOrder", recipe.SetDateOrder),
    Stored("DeclareMissing", recipe.DeclareMissing),
    Stored("KeepAsCategory", recipe.KeepAsCategory),
    Stored("KeepSpellings", recipe.KeepSpellings),
    Stored("FillEmpty", recipe.FillEmpty),
    Stored("ConvertUnit", recipe.ConvertUnit),
    Stored("MergeLevels", recipe.MergeLevels),
    Stored("OutcomeByCutoff", recipe.OutcomeByCutoff),
    Stored("OutcomeByClasses", recipe.OutcomeByClasses),
    Stored("KeepRows", recipe.KeepRows),
    Stored("IncludeRows", recipe.IncludeRows),
    Stored("DropRows", recipe.DropRows),
    Stored("EditCell", recipe.EditCell),
    Stored("Join", recipe.Join),
    Stored("NameLevels", recipe.NameLevels),
    Stored("LabelColumn", recipe.LabelColumn),
    Stored("Logarithm", derivations.Logarithm),
    Stored("Bands", derivations.Bands),
    Stored("Quotient", derivations.Quotient),
    Stored("Subtraction", derivations.Subtraction),
    Stored("TimeBetween", derivations.TimeBetween),
    Stored("DatedStatus", dated_outcome.DatedStatus),
    Stored("DatedTime", dated_outcome.DatedTime),
    # The set-up
    Stored("Plan", Plan, {"classifiers": "entries"}, {"metric": METRICS, "tune_by": METRICS}),
    Stored("Roles", Roles, {"existing_scores": "markers"}),
    Stored("Marker", ExistingScore),
    Stored("Curve", Curve),
    Stored("Timing", Timing),
    Stored("Entry", ClassifierSpec, keys=_CLASSIFIER),
    Stored("Validation", Validation),
    *(Stored(f"scheme:{key}", scheme) for key, scheme in SCHEMES.items()),
    Stored("Options", Options),
    Stored("Lens", Reporting),
    Stored("Answers", Answers),
    Stored("Wording", Wording),
    Stored("TableOne", TableOne),
    # What a run found
    Stored("Result", Result, {"score_risks": "marker_risks"}),
    Stored("Splits", Splits),
    Stored("Evaluation", Evaluation),
    Stored("Selection", Selection),
    Stored("Failure", Failure),
    Stored("Permutation", Permutation, keys=_METRIC),
    Stored("ValidationCurve", diagnostics.ValidationCurve, keys=_METRIC),
    Stored("LearningCurve", diagnostics.LearningCurve, keys=_METRIC),
    Stored("FoldsCurve", diagnostics.FoldsCurve, keys=_METRIC),
    Stored("Importance", diagnostics.Importance, keys=_METRIC),
    Stored("Explanation", Explanation, keys=_CLASSIFIER),
    Stored("Profile", Profile),
    Stored("Background", Background),
    Stored("OutOfBag", diagnostics.OutOfBag, keys=_METRIC),
    Stored("TreeStability", diagnostics.TreeStability),
    Stored("SizeCurve", diagnostics.SizeCurve, keys=_CLASSIFIER),
    Stored("Reduced", diagnostics.Reduced, keys=_CLASSIFIER),
    # A model, and its use on other patients
    Stored("Model", Model, keys=_CLASSIFIER),
    Stored("Predictor", Predictor),
    Stored("Preparation", Preparation),
    Stored("Number", Number),
    Stored("Category", Category),
    Stored("Log", Log),
    Stored("Held", Held),
    Stored("Spline", Spline),
    Stored("Empty", Empty),
    Stored("Typed", Typed),
    Stored("Product", Product),
    Stored("Imputation", Imputation),
    Stored("Sigmoid", Sigmoid),
    Stored("SharedModel", SharedModel, {"caveats": "doubts"}, {"estimates": METRICS}),
    Stored("Adjustment", Adjustment),
    Stored("Recalibration", Recalibration),
    Stored("Published", Published),
    Stored("Cohort", Cohort),
    Stored("FollowUp", FollowUp),
    Stored("Covariates", Covariates),
    Stored("FollowUpSummary", FollowUpSummary),
    Stored("Estimate", Estimate),
    Stored("Applied", AppliedRisks, keys=_CLASSIFIER),
    Stored("ChosenRows", ChosenRows),
    Stored("ModelStudy", ModelStudy),
    Stored("OtherTable", OtherTable),
    Stored("Matching", Matching),
    Stored("Flag", Flag, keys={"code": _FLAGS}),
    registries={MissingRule: MISSING_RULES, Search: SEARCHES, Rows: {r.value: r for r in Rows}},
)
