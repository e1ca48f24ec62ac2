"""A model applied to a table, as JSON, prediction rows, sections and a report of its own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clindesk import __version__
from clindesk.engine.applying.applied import AppliedRisks, ValidationEstimates
from clindesk.engine.applying.recalibration import (
    ModelUpdate,
    chosen_update,
    updates,
    wants_recalibration,
)
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.metrics.counts import classify
from clindesk.engine.metrics.estimates import per_class
from clindesk.findings import DEFINITIONS
from clindesk.findings.questions import stop_for_questions
from clindesk.report.applying import external
from clindesk.report.applying.adequacy import scores_section, size_section
from clindesk.report.applying.cohorts import cohort_grid
from clindesk.report.applying.explanation import (
    effect_columns,
    table_explanation,
    table_explanation_json,
)
from clindesk.report.applying.manuscript import limitations_section, results_section
from clindesk.report.applying.methods import external_checklist, methods_section
from clindesk.report.applying.model_card import model_blocks, research_use
from clindesk.report.applying.recalibration import recalibration_section
from clindesk.report.applying.validation_json import origin_json, scores_json, validation_json
from clindesk.report.applying.wording import (
    cautions,
    decision_rule,
    mends,
    model_name,
    no_interval,
    target,
)
from clindesk.report.bedside.equation import shared_equation_section
from clindesk.report.bedside.nomogram import nomogram_section
from clindesk.report.blocks import Block, Confidential, Grid, Heading, Paragraph, Report, Section
from clindesk.report.estimates import share_text
from clindesk.report.exports.prognosis import second_table_json
from clindesk.report.exports.results import follow_up_json
from clindesk.report.exports.values import confusion_json, metrics_json
from clindesk.report.methods.decisions import mends_json
from clindesk.report.methods.formulas import interval_formulas
from clindesk.report.phrases import joined
from clindesk.text import InputError, listing, mark, span, tr, trn

_ROWS_SHOWN, _COLUMNS_NAMED = 50, 3


@dataclass(frozen=True, eq=False)
class ScoringOutputs:
    """A model and its risks for a second table."""

    shared: SharedModel
    applied: AppliedRisks
    recalibrate: bool = False  # whether that was asked for, needed or not
    with_slope: bool | None = None  # None lets the table decide

    def __post_init__(self) -> None:
        """Stops for open questions, so that no output of risks is made while one may be wrong."""
        stop_for_questions(self.applied.questions, applied=True)

    @cached_property
    def validated(self) -> ValidationEstimates | None:
        return ValidationEstimates(self.shared, self.applied) if self.applied.has_outcome else None

    @cached_property
    def offered(self) -> list[ModelUpdate]:
        """The possible recalibrations. Raises `InputError` if there is none."""
        if self.validated is None:
            raise InputError(mark("Recalibration needs a table with the outcome."))
        return updates(self.validated)

    @cached_property
    def update(self) -> ModelUpdate | None:
        """The recalibration, if one was asked for or the risks call for it."""
        wanted = self.recalibrate or (self.validated and wants_recalibration(self.validated))
        return chosen_update(self.offered, self.with_slope) if wanted else None

    @property
    def updated_model(self) -> SharedModel:
        return (self.update or chosen_update(self.offered, self.with_slope)).shared

    def _recalibration(self) -> list[Section]:
        return [recalibration_section(self.offered, self.update, False)] if self.update else []

    @cached_property
    def predicted(self) -> np.ndarray:
        """Rows: the class that each is put in, or -1 if it has no risk."""
        called = classify(self.applied.risks, self.shared.positive, self.shared.threshold)
        return np.where(self.applied.has_risk, called, -1)

    def json(self) -> dict[str, Any]:
        """The JSON. With an outcome, `rows` counts those that have one; without, no metrics."""
        shared, applied, classes = self.shared, self.applied, self.shared.model.classes
        called = np.bincount(self.predicted[applied.has_risk], minlength=len(classes)).tolist()
        model: dict[str, Any] = {
            "threshold": shared.threshold,
            "predicted": dict(zip(classes, called, strict=True)) if applied.is_a_group else None,
        }
        if self.validated:
            both = {"model": self.validated.net_benefit(), "all": self.validated.net_benefit(True)}
            benefit, everyone = metrics_json(both).values()
            model |= {
                "metrics": metrics_json(self.validated.estimates),
                "confusion": confusion_json(self.validated.confusion),
                "net_benefit": [
                    {"threshold": shared.threshold, **benefit, "treat_all": everyone["estimate"]}
                ],
                "training_metrics": metrics_json(shared.estimates),
            }
            model |= validation_json(self.validated, self.update)
            if len(classes) > 2:
                each = map(metrics_json, per_class(self.validated.predictions))
                model["per_class"] = dict(zip(classes, each, strict=True))
        scores, comparisons = scores_json(self.validated) if self.validated else ({}, [])
        follow_up = applied.follow_up if self.validated else None
        counts = dict(zip(classes, applied.cohort.class_counts, strict=True))
        return {
            "rows": applied.cohort.rows,
            "scored": int(applied.has_risk.sum()),
            "left_out": applied.left_out,
            "not_chosen": applied.selection.others,
            "classes": counts if self.validated else None,
            "positive": shared.detected,
            **follow_up_json(follow_up, applied.patients[applied.outcome >= 0]),
            **(second_table_json(self.validated) if self.validated else {}),
            "predictors": [shared.model.predictors[at].name for at in shared.used],
            "models": {applied.key: model} | scores,
            "origin": origin_json(shared),
            **table_explanation_json(shared, applied),
            "comparisons": comparisons,
            **mends_json(applied.mended),
            "findings": [one.json(one.on_paper(applied=True)) for one in applied.findings],
        }

    def prediction_rows(self) -> tuple[list[str], list[list[object]]]:
        """The header and the rows. `patient` is there only if the table has patients' codes."""
        applied, classes = self.applied, self.shared.model.classes
        two, outcome = len(classes) == 2, applied.outcome.copy()
        if applied.follow_up:
            outcome[np.flatnonzero(outcome >= 0)[applied.follow_up.is_censored]] = -1
        columns: dict[str, Any] = {
            "row": applied.data_rows.tolist(),
            "model": [applied.key] * len(applied),
            "outcome": [classes[at] if at >= 0 else "" for at in outcome.tolist()],
            "predicted": [classes[at] if at >= 0 else "" for at in self.predicted.tolist()],
        }
        for at in [self.shared.positive] if two else range(len(classes)):
            columns["risk" if two else f"risk_{classes[at]}"] = _cells(applied.risks[:, at])
        if applied.codes:
            columns["patient"] = list(map(applied.codes.label, applied.codes.values))
        columns["flags"] = self._flags(len(applied))
        if applied.limits is not None:
            for at in [self.shared.positive] if two else range(len(classes)):
                for end, limits in zip(("low", "high"), applied.limits[:, at].T, strict=True):
                    columns[f"risk_{end}" if two else f"{end}_{classes[at]}"] = _cells(limits)
        if applied.ranges is not None:
            columns["lowest_risk"], columns["highest_risk"] = map(_cells, applied.ranges.T)
        for horizon, risks in applied.also_at.items():
            columns[f"risk_at_{horizon:.15g}"] = _cells(risks[:, self.shared.positive])
        columns |= effect_columns(self.shared, applied)
        return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]

    def _flags(self, count: int) -> list[str]:
        """For each of the first rows, what was noticed and in which columns."""
        found: list[dict[str, list[str]]] = [{} for _ in range(count)]
        for flag in self.applied.flags:
            for row in flag.rows[flag.rows < count].tolist():
                found[row].setdefault(flag.code, []).append(flag.column)
        return ["; ".join(_flag_text(*pair) for pair in row.items()) for row in found]

    def sections(self) -> list[Section]:
        explained = table_explanation(self.shared, self.applied)
        if self.validated:
            asked = self._recalibration() if self.recalibrate else []
            return [external.external_section(self.validated), *asked, *explained]
        blocks = (*self._summary(), _elsewhere(), *self._details())
        return [Section("risks", self._title, blocks), *explained]

    def in_window(self) -> tuple[Block | Confidential, ...]:
        """The first section and, if that is no validation, each patient's risk."""
        explained = table_explanation(self.shared, self.applied)
        why = [block for each in explained for block in (Heading(each.title), *each.blocks)]
        if self.validated:
            return *self.sections()[0].blocks, *why
        return *self._summary(), *why, Confidential((self._risk_grid(),)), *self._details()

    def report(self, appendix: bool = False) -> Report:
        shared, validated = self.shared.anonymous, self.validated
        model = [Section("model", tr("The model"), tuple(model_blocks(shared)))]
        model += table_explanation(shared, self.applied)
        if shared.has_equation:
            model.append(shared_equation_section(shared))
        if shared.has_equation and appendix:
            model.append(nomogram_section(shared.model, shared.cohort))
        if validated:
            sections = [*self._results(validated), *model, methods_section(validated, self.update)]
            sections += (results_section(validated, self.update), limitations_section(validated))
            if appendix:
                every = (external.estimate_grid(validated, validated.estimates),)
                sections.append(Section("measures", tr("Appendix: every measure"), every))
                sections.append(interval_formulas(fixed=True, timed=shared.timing is not None))
            sections.append(external_checklist(validated, self.update))
        else:
            sections = [
                Section("summary", tr("Summary"), (*self._summary(), _elsewhere())),
                Section("risks", tr("Details"), tuple(self._details())),
                *model,
            ]
        byline = " · ".join(filter(None, (shared.title, f"ClinDesk {__version__}")))
        title = external.validation_title(validated) if validated else self._title
        return Report(title, byline, research_use(), tuple(s for s in sections if s.blocks))

    def _results(self, validated: ValidationEstimates) -> Iterator[Section]:
        figures = (*external.plots(validated), external.matrix(validated))
        yield Section("summary", tr("Summary"), tuple(external.summary(validated)))
        yield Section("external", tr("Details"), figures)
        yield external.groups_section(validated)
        yield from (size_section(validated), scores_section(validated))
        yield from (external.subgroups_section(validated), *self._recalibration())
        yield external.cohorts_section(validated)

    @property
    def _title(self) -> str:
        return tr(
            "Risks: {classifier} on “{name}”",
            classifier=model_name(self.shared),
            name=self.applied.name,
        )

    def _summary(self) -> Iterator[Block]:
        """The summary of a table without the outcome."""
        shared, applied = self.shared, self.applied
        scored = trn(
            "{n} row was scored. The risk of {target} is {risk}. Predicted as such: {count}.",
            "{n} rows were scored. The mean risk of {target} is {risk}. Predicted as such: "
            "{count}.",
            int(applied.has_risk.sum()),
            target=target(shared),
            risk=share_text(np.nanmean(applied.risks[:, shared.positive])),
            count=int((self.predicted == shared.positive).sum()),
        )
        few = tr(
            "The table has fewer than {least} patients, so their values and risks are not "
            "summarised.",
            least=FEWEST_PATIENTS,
        )
        yield Paragraph(scored if applied.is_a_group else few, lead=True)
        yield Paragraph(f"{decision_rule(shared)} {research_use()}")
        yield from (*mends(applied), *cautions(applied.findings))

    def _details(self) -> Iterator[Block]:
        if self.applied.is_a_group:
            yield cohort_grid(self.shared, self.applied.cohort)
        yield from external.reading_notes(self.shared, self.applied)

    def _risk_grid(self) -> Grid:
        shared, applied = self.shared, self.applied
        count = min(len(applied), _ROWS_SHOWN)
        risk, rows = tr("Risk of “{name}”", name=shared.detected), range(count)
        columns = {tr("Row in the file"): [str(applied.file_rows[row]) for row in rows]}
        if codes := applied.codes:
            columns[tr("Patient")] = [codes.label(codes.values[row]) for row in rows]
        columns[tr("Notes")] = self._flags(count)
        columns[tr("Predicted")] = [
            (*shared.model.classes, "")[at] for at in self.predicted[:count]
        ]
        words = len(columns)
        columns[risk] = [self._risk_text(row) for row in rows]
        if applied.limits is not None:
            limits = applied.limits[:count, shared.positive]
            columns[tr("95% interval")] = [span(*map(share_text, own)) for own in limits]
        cut = tr(
            "The first {count} of {total} rows. Export the risks to get them all.",
            count=count,
            total=len(applied),
        )
        caption = joined(cut * (count < len(applied)), no_interval() * (applied.limits is None))
        cells = tuple(zip(*columns.values(), strict=True))
        return Grid(tr("Risks"), tuple(columns), cells, caption, text_columns=words)

    def _risk_text(self, row: int) -> str:
        ranges, text = (
            self.applied.ranges,
            share_text(self.applied.risks[row, self.shared.positive]),
        )
        if ranges is None or np.isnan(ranges[row, 0]):
            return text
        return f"{text} ({span(*map(share_text, ranges[row]))})"


def _elsewhere() -> Paragraph:
    return Paragraph(
        tr(
            "Each patient's risk is in a file of its own, since a report is for sharing: use "
            "“Export the risks”, or --predictions on the command line."
        )
    )


def _cells(values: np.ndarray) -> list[float | str]:
    return ["" if math.isnan(value) else value for value in values.tolist()]


def _flag_text(code: str, columns: list[str]) -> str:
    name = tr(DEFINITIONS[code].flag)
    return f"{name}: {listing(columns, _COLUMNS_NAMED)}" if any(columns) else name
