"""A saved study's model, or a model file's, applied to a second table."""

from dataclasses import astuple, dataclass, field, replace

from clindesk.engine.applying.applied import AppliedRisks
from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.matching import Matching
from clindesk.engine.applying.outcome import UnknownClasses
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.personal import Personal
from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.engine.results.assessment import Assessment
from clindesk.findings.questions import stop_for_questions
from clindesk.study.markers import check_has_model
from clindesk.study.study import Run, Study, shared_model
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Table, folded
from clindesk.text import InputError, listing, mark


@dataclass(frozen=True)
class OtherTable:
    """A second table, and what the user has said about it."""

    sheet: Sheet
    plain: Table  # as it reads without the study's steps
    layout: Recipe = field(default_factory=Recipe)  # its header row and decimal mark
    matching: Matching = field(default_factory=Matching)
    with_slope: bool | None = None  # the recalibration that the user chose, if any

    def as_in(self, run: Run | None) -> "OtherTable":
        """This table with the run's subgroups and scores that it has, unless others were chosen."""
        if run is None:
            return self
        scores = tuple(
            replace(score, column=column.name)
            for score in run.result.plan.roles.existing_scores
            if (column := self.plain.find(score.column)) and column.kind == "number"
        )
        found = filter(None, map(self.plain.find, run.reporting.subgroups))
        naming = naming_columns(self.plain, run.result.plan.roles.group)
        subgroups = tuple(column.name for column in found if folded(column.name) not in naming)
        own = self.matching
        both = replace(own, subgroups=own.subgroups or subgroups, scores=own.scores or scores)
        return replace(self, matching=both)


@dataclass(frozen=True)
class ModelStudy:
    """Someone else's model with the table on which it is tried. Saved, it holds patient data."""

    shared: SharedModel
    other: OtherTable
    rare: tuple[tuple[str, str, str], ...] = ()  # in a file, the model's `personal` values

    def for_file(self) -> "ModelStudy":
        """This study as it is stored. Anonymous, a typed model would lose its rare statuses."""
        rare = tuple(map(astuple, self.shared.personal))
        return ModelStudy(replace(self.shared, personal=()), self.other, rare)

    def from_file(self) -> "ModelStudy":
        personal = tuple(Personal(*each) for each in self.rare)
        return ModelStudy(replace(self.shared, personal=personal), self.other)


def apply_to(shared: SharedModel, run: Run | None, other: OtherTable) -> AppliedRisks:
    """Applies the model, with its own `run` if at hand. Other outcome codes raise `Unanswered`."""
    matching, training = other.as_in(run).matching, run.result if run else None
    try:
        return apply_model(shared, other.sheet, matching, training, other.layout)
    except UnknownClasses as error:
        if error.question.details["readings"]:
            stop_for_questions([error.question], matching.as_is, applied=True)
        raise


def saved_model(
    saved: Study | ModelStudy | SharedModel, name: str, model: str | None
) -> tuple[SharedModel, Run | None]:
    """The model in the file `name` and, if that is a study, its latest run.

    Without `model`, a study gives the classifier that its report describes.
    """
    saved = saved.shared if isinstance(saved, ModelStudy) else saved
    if isinstance(saved, SharedModel):
        _check_held(model or saved.model.key, [saved.model.key], name)
        return saved, None
    if not saved.runs:
        raise InputError(mark("“{name}” has no results yet. Open it and press Run."), name=name)
    run = saved.runs[-1]
    check_has_model(run.result)
    key = model or Assessment(run.result, run.reporting).classifier
    _check_held(key, list(run.result.evaluations), name)
    return shared_model(run, folded(key)), run


def _check_held(key: str, held: list[str], name: str) -> None:
    if folded(key) not in held:
        raise InputError(
            mark("“{name}” has no model “{model}”. Choose among {models}."),
            name=name,
            model=key,
            models=listing(held),
        )
