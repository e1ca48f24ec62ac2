"""A final model with all that is needed to use it, and none of the table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from clindesk.engine.applying.caveats import caveats_about, is_usable, limitations_of
from clindesk.engine.applying.cohort import Cohort, summarise, without_extremes, without_individuals
from clindesk.engine.applying.origin import Published, Recalibration
from clindesk.engine.applying.privacy import steps_that_matter
from clindesk.engine.data.calendar import says_when
from clindesk.engine.data.centres import names_a_place
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.personal import Personal, redacted
from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.engine.data.timing import Timing, event_statuses, outcome_columns
from clindesk.engine.fitting.model import Model
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.plot_points.benefit import benefit_at
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import AtPrevalence
from clindesk.engine.spec.plan import SELECTION
from clindesk.findings import Finding
from clindesk.tables.cleaning.derivations import Derivation
from clindesk.tables.cleaning.recipe import ColumnStep, KeepRows, MakesColumn, Recipe, columns_read
from clindesk.tables.table import Kind, folded
from clindesk.text import InputError, listing, mark, quoted


@dataclass(frozen=True, eq=False)
class SharedModel:
    """A model with all that it needs away from its study."""

    model: Model
    outcome: str
    positive: int  # the class to detect, among the model's classes
    threshold: float
    group: str | None  # the name of the patient column
    steps: tuple[ColumnStep, ...]
    kinds: Mapping[str, Kind]  # of the columns that the model and its steps read
    cohort: Cohort  # the training patients
    validation: Validation  # how the estimates were made
    estimates: Mapping[str, Estimate]
    net_benefit: Estimate  # at the threshold
    balanced: bool  # class weights inflate its risks, as they did before format 3
    date: str
    versions: Mapping[str, str]
    title: str = ""
    naming: tuple[str, ...] = ()  # columns that put patients' codes into it: it cannot be saved
    caveats: tuple[Finding, ...] = ()  # said wherever it gives a risk
    inputs: tuple[Predictor, ...] = ()  # what others are derived from, and a labelled outcome
    nested_auc: Estimate | None = None  # of the rule that picked it among several
    timing: Timing | None = None
    statuses: tuple[str, ...] = ()  # with `timing`, the values of the outcome column
    personal: tuple[Personal, ...] = ()  # while it holds any, it cannot be stored
    setting: tuple[str, ...] = ()  # columns whose conditions say where or when the study was made
    published: Published | None = None  # `cohort` is then the table that it was matched to
    recalibrations: tuple[Recalibration, ...] = ()  # oldest first; `estimates` are the last one's
    limitations: tuple[Finding, ...] = ()  # its study's other cautions, for a validation's report
    prevalence: float | None = None  # that its risks were corrected to, after case–control sampling

    @cached_property
    def anonymous(self) -> "SharedModel":
        """The model that may leave the hospital. A category that it doesn't name is unseen."""
        bare = redacted(replace(self, personal=()), self.personal)
        own = {one.value for one in self.personal if folded(one.column) == folded(self.outcome)}
        events = {*event_statuses(self.detected, self.timing)}
        bare = replace(bare, statuses=tuple(s for s in self.statuses if s not in own - events))
        pairs = zip(self.model.predictors, bare.model.predictors, strict=True)
        named = [list(map(str.__eq__, old.levels, new.levels)) for old, new in pairs]
        cohort = without_individuals(self.cohort, bare.model, named)
        return replace(bare, cohort=cohort, model=without_extremes(bare.model, self.cohort, cohort))

    @property
    def auc(self) -> Estimate:
        """The AUC to expect in new patients. A winner's own score is flattered."""
        return self.nested_auc or self.estimates["auc"]

    @property
    def has_estimates(self) -> bool:
        """Whether its performance is known. A typed equation's is not, until it is recalibrated."""
        return self.published is None or bool(self.recalibrations)

    @property
    def has_equation(self) -> bool:
        """Whether one is printed: never for a model that should not be used."""
        return self.model.has_equation and is_usable(self.caveats)

    @property
    def used(self) -> tuple[int, ...]:
        return self.model.used

    @property
    def detected(self) -> str:
        return self.model.classes[self.positive]

    @property
    def outcome_values(self) -> tuple[str, ...]:
        """What the outcome column of another table may hold."""
        return self.statuses or self.model.classes

    @property
    def ends(self) -> tuple[str, ...]:
        """The columns that make the outcome."""
        return outcome_columns(self.outcome, self.timing)

    def maker(self, name: str) -> MakesColumn | None:
        """The step that makes this column, unless it comes from the file."""
        made = (step for step in self.steps if isinstance(step, MakesColumn))
        return next((step for step in made if folded(step.name) == folded(name)), None)

    def seen_levels(self, predictor: int) -> list[int]:
        return [at for at, count in enumerate(self.cohort.level_counts[predictor]) if count]


def share(
    assessment: Assessment, recipe: Recipe, key: str, in_steps: tuple[Personal, ...] = ()
) -> SharedModel:
    """A run's model, fit for other tables. `in_steps` are the personal values in the recipe."""
    result = assessment.result
    table, dataset, roles = result.table, result.dataset, result.plan.roles
    model, threshold = result.evaluations[key].final, assessment.cutoff(key).typical
    used = [model.predictors[at].name for at in model.used]
    ends = [*filter(None, (roles.outcome, roles.time))]
    naming = naming_columns(table, roles.group)
    steps = steps_that_matter(recipe, table, set(map(folded, (*used, *ends))), naming)
    cleaned = [name for step in steps for name in columns_read(step)]
    read = [table.column(name) for name in (*used, *ends, *cleaned)]
    inputs = (table.column(n) for s in steps if isinstance(s, Derivation) for n in s.inputs)
    spelt_out = [predictor.name for predictor in model.predictors if predictor.levels]
    spelt_out += [step.column for step in steps if not isinstance(step, KeepRows)]
    picked = result.selection and key == result.pick
    return SharedModel(
        model=model,
        outcome=table.column(roles.outcome).name,
        positive=dataset.target.positive,
        threshold=threshold,
        group=roles.group,
        steps=steps,
        kinds={column.name: column.kind for column in read if column.kind != "empty"},
        cohort=summarise(model, dataset.x, dataset.target.outcomes, dataset.patients),
        validation=result.plan.validation,
        estimates=assessment.estimates(key),
        net_benefit=benefit_at(assessment.predictions(key), threshold),
        balanced=result.keeps_class_weights(key),
        date=result.date,
        versions=result.versions,
        title=assessment.reporting.title,
        naming=tuple(dict.fromkeys(name for name in spelt_out if folded(name) in naming)),
        caveats=tuple(caveats_about(assessment, key)),
        limitations=tuple(limitations_of(assessment, key)),
        inputs=tuple(Predictor(c.name, (), c.unit, c.caption) for c in dict.fromkeys(inputs)),
        nested_auc=assessment.estimate(SELECTION, "auc") if picked else None,
        personal=(*result.personal, *in_steps),
        prevalence=result.prevalence if isinstance(result, AtPrevalence) else None,
        timing=roles.timing,
        statuses=dataset.target.statuses,
        setting=tuple(
            name
            for name in dict.fromkeys(step.column for step in steps if isinstance(step, KeepRows))
            if name in (roles.centre, roles.date)
            or names_a_place(name)
            or says_when(table.column(name))
        ),
    )


def check_shareable(shared: SharedModel) -> None:
    """Raises `InputError` if the model would name a patient."""
    if shared.naming:
        raise InputError(
            mark(
                "This model cannot be shared: it lists the values of {columns}, which look like "
                "patients' names or codes. Leave that out of the predictors and run again."
            ),
            columns=listing(map(quoted, shared.naming)),
        )
