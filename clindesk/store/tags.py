"""What a study or model file may hold, and under which tags. A released tag never changes.

To rename a class, change the code and leave its tag. To rename a field, give it its old tag.
"""

from clindesk.engine.applying.applied import Applied, Flag
from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.classifiers import CLASSIFIERS
from clindesk.engine.dataset import Predictor
from clindesk.engine.diagnostics import parts
from clindesk.engine.evaluation import Evaluation
from clindesk.engine.lens import Answers, Lens
from clindesk.engine.model import Model
from clindesk.engine.permutation import Permutation
from clindesk.engine.plan import Entry, Marker, Options, Plan, Roles, Validation
from clindesk.engine.preparation import Preparation
from clindesk.engine.result import Result
from clindesk.engine.selection import Selection
from clindesk.engine.sigmoid import Sigmoid
from clindesk.engine.splits import Splits
from clindesk.engine.stats.intervals import Estimate
from clindesk.engine.stats.metrics import METRICS
from clindesk.engine.worker import Failure
from clindesk.store.codec import Stored, Vocabulary
from clindesk.store.study import Run, Study
from clindesk.tables import recipe
from clindesk.tables.sheet import Sheet, SheetColumn
from clindesk.tables.table import Assumed, Column, Table
from clindesk.text import Finding

_CLASSIFIER, _METRIC = {"key": CLASSIFIERS}, {"metric": METRICS}

VOCABULARY = Vocabulary(
    Stored("Study", Study),
    Stored("Run", Run, {"reporting": "lens"}),
    Stored("Finding", Finding),
    # The table
    Stored("Sheet", Sheet),
    Stored("SheetColumn", SheetColumn),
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
    Stored("MergeLevels", recipe.MergeLevels),
    Stored("OutcomeByCutoff", recipe.OutcomeByCutoff),
    Stored("OutcomeByClasses", recipe.OutcomeByClasses),
    Stored("KeepRows", recipe.KeepRows),
    Stored("IncludeRows", recipe.IncludeRows),
    Stored("DropRows", recipe.DropRows),
    # The set-up
    Stored("Plan", Plan, {"classifiers": "entries"}, _METRIC),
    Stored("Roles", Roles, {"existing_scores": "markers"}),
    Stored("Marker", Marker),
    Stored("Entry", Entry, keys=_CLASSIFIER),
    Stored("Validation", Validation),
    Stored("Options", Options),
    Stored("Lens", Lens),
    Stored("Answers", Answers),
    # What a run found
    Stored("Result", Result, {"score_risks": "marker_risks"}),
    Stored("Splits", Splits),
    Stored("Evaluation", Evaluation),
    Stored("Selection", Selection),
    Stored("Failure", Failure),
    Stored("Permutation", Permutation, keys=_METRIC),
    Stored("ValidationCurve", parts.ValidationCurve, keys=_METRIC),
    Stored("LearningCurve", parts.LearningCurve, keys=_METRIC),
    Stored("FoldsCurve", parts.FoldsCurve, keys=_METRIC),
    Stored("Importance", parts.Importance, keys=_METRIC),
    Stored("OutOfBag", parts.OutOfBag, keys=_METRIC),
    Stored("TreeStability", parts.TreeStability),
    # A model, and its use on other patients
    Stored("Model", Model, keys=_CLASSIFIER),
    Stored("Predictor", Predictor),
    Stored("Preparation", Preparation),
    Stored("Sigmoid", Sigmoid),
    Stored("SharedModel", SharedModel, {"caveats": "doubts"}, {"estimates": METRICS}),
    Stored("Cohort", Cohort),
    Stored("Estimate", Estimate),
    Stored("Applied", Applied, keys=_CLASSIFIER),
    Stored("Flag", Flag),
)
