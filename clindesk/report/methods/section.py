"""What was done, for a paper, and what it takes to do it again."""

from collections.abc import Iterator
from dataclasses import replace

from clindesk.engine.applying.privacy import steps_on_paper
from clindesk.engine.models.parameters import Value
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.engine.spec.search import searchable
from clindesk.report.blocks import Block, Bullets, Grid, Heading, Paragraph, Section
from clindesk.report.estimates import metric_name
from clindesk.report.figures.search import setting_text
from clindesk.report.markers.paper import beside_classifiers, marker_methods
from clindesk.report.markers.wording import score_text
from clindesk.report.methods import follow_up, procedure
from clindesk.report.methods.command import command
from clindesk.report.methods.decisions import decisions
from clindesk.report.methods.paragraphs import paragraphs, under_headings
from clindesk.report.phrases import joined, scheme_text
from clindesk.report.sections.gains.added import added_method
from clindesk.report.sections.model.explanation import explanation_method
from clindesk.report.sections.ratios.notes import ratios_method
from clindesk.study.study import Run
from clindesk.tables.cleaning.dated_outcome import status_in_words
from clindesk.tables.cleaning.recipe import assumptions
from clindesk.text import compact, listing, quoted_list, tr

_MOST_NAMED = 60  # columns


def methods_section(assessment: Assessment, run: Run) -> Section:
    parts = marker_methods if assessment.result.plan.markers_only else procedure.parts
    told = under_headings(parts(assessment, _on_request(assessment)))
    blocks = (*_reading(assessment, run), *told, *_repeating(run))
    return Section("methods", tr("Methods"), blocks)


def _on_request(assessment: Assessment) -> tuple[str, ...]:
    ratios = ratios_method(assessment.ratios) if assessment.reporting.ratios else ""
    of_model = joined(
        added_method(assessment), _subgroups(assessment), explanation_method(assessment)
    )
    return ratios, of_model, beside_classifiers(assessment)


def _subgroups(assessment: Assessment) -> str:
    result, chosen = assessment.result, assessment.reporting.subgroups
    columns = [column.shown_name for column in map(result.table.find, chosen) if column]
    if not columns or result.plan.markers_only:
        return ""
    return tr(
        "Performance was also estimated by {columns}, with no refit. Each subgroup's AUC and "
        "calibration intercept were compared with the other patients', with Holm's adjustment.",
        columns=quoted_list(columns, len(columns)),
    )


def _reading(assessment: Assessment, run: Run) -> Iterator[Block]:
    yield Heading(tr("How the file was read and cleaned"))
    # A status from dates is not in the file, so only the user's words mean anything to a reader.
    own, said = (
        one.result.table.column(run.result.plan.roles.outcome) for one in (run, assessment)
    )
    names = dict(zip(own.levels, said.levels, strict=True))
    worded = status_in_words(run.recipe.steps, own.name, said.caption, names)
    recipe = replace(run.recipe, steps=worded)
    steps = steps_on_paper(recipe, run.result.table, run.result.plan.roles.group)
    steps += tuple(decisions(run.result, run.reporting))
    unchanged = "" if steps else tr("The user added no cleaning step.")
    yield from paragraphs(joined(*assumptions(run.result.table), unchanged))
    if steps:
        yield Bullets(steps)


def _repeating(run: Run) -> Iterator[Block]:
    if line := command(run):
        yield from (Heading(tr("The same comparison from the command line")), Paragraph(line))
    else:
        yield Paragraph(
            tr(
                "The command line cannot express all the steps of this run. To repeat it, open the "
                "saved study and run it again."
            )
        )


def settings_section(assessment: Assessment) -> Section:
    rows = Grid(tr("The run"), ("", ""), tuple(_run_rows(assessment.result)), text_columns=2)
    return Section("settings", tr("Settings, to repeat the run"), (rows, _classifiers(assessment)))


def settings_by_name(assessment: Assessment) -> dict[str, str]:
    """Every setting but the choice of columns, so that two runs can be set side by side."""
    result = assessment.result
    found = {tr("Empty cells"): tr(result.plan.roles.missing.name), **dict(_plan_rows(result))}
    for spec in result.plan.classifiers:
        name, *settings, _ = _classifier(assessment, spec)
        found[name] = "\n".join(text for text in settings if text != "–") or tr("Yes")
    return found


def _run_rows(result: Result) -> Iterator[tuple[str, str]]:
    roles = result.plan.roles
    used = {roles.outcome, *roles.taken, *roles.predictors}
    yield tr("File"), result.table.name
    yield tr("Outcome"), roles.outcome
    yield tr("Class to detect"), roles.positive
    yield from follow_up.settings(result.target)
    if roles.group:
        yield tr("Patient column"), roles.group
    if roles.centre:
        yield tr("Centre column"), roles.centre
    if roles.date:
        yield tr("Date or year column"), roles.date
    yield tr("Predictors"), listing(roles.predictors, _MOST_NAMED)
    if pairs := roles.active_interactions:
        yield tr("Interactions"), listing(map(" × ".join, pairs), _MOST_NAMED)
    if unused := [column.name for column in result.table.columns if column.name not in used]:
        yield tr("Not used as predictors"), listing(unused, _MOST_NAMED)
    for marker in result.panel.markers:
        yield tr("Existing score"), score_text(marker)
    yield from _plan_rows(result)


def _plan_rows(result: Result) -> Iterator[tuple[str, str]]:
    plan = result.plan
    yield tr("Empty cells"), tr(plan.roles.missing.name)
    yield tr("Validation"), scheme_text(result)
    yield tr("Inner folds"), str(result.splits.inner_folds)
    yield tr("Search"), tr(plan.search.name)
    if plan.search.random:
        yield tr("Random draws"), str(plan.draws)
    if plan.tunes_any:
        yield tr("Tuned by"), metric_name(plan.tune_by)
    yield tr("Judged by"), metric_name(plan.metric)
    yield tr("Margin"), compact(plan.margin or 0)
    yield tr("Class balancing"), tr("Yes") if plan.options.balance else tr("No")
    if plan.options.select:
        yield tr("Predictors kept"), str(plan.options.select)
    if plan.options.pca:
        yield tr("PCA components"), str(plan.options.pca)
    yield tr("Seed"), str(plan.validation.seed)
    yield (
        tr("Versions"),
        ", ".join(f"{name} {version}" for name, version in result.versions.items()),
    )


def _classifiers(assessment: Assessment) -> Grid:
    classifiers = assessment.result.plan.classifiers
    header = (tr("Classifier"), tr("Fixed settings"), tr("Searched"), tr("Final model"))
    width = 4 if any(spec.space for spec in classifiers) else 2
    return Grid(
        tr("Classifiers") if len(classifiers) > 1 else tr("Classifier"),
        header[:width],
        tuple(_classifier(assessment, spec)[:width] for spec in classifiers),
        text_columns=width,
    )


def _classifier(assessment: Assessment, spec: ClassifierSpec) -> tuple[str, ...]:
    parameters, space = searchable(spec.key), spec.space or {}

    def line(name: str, *values: Value) -> str:
        parameter = parameters[name]
        texts = "; ".join(setting_text(parameter, value) for value in values)
        return f"{tr(parameter.label)}: {texts}"

    fixed = [line(name, value) for name, value in spec.settings.items() if name not in space]
    evaluation = assessment.result.evaluations.get(spec.key)
    final = [line(name, evaluation.final.settings[name]) for name in space] if evaluation else []
    return (
        assessment.name(spec.key),
        "; ".join(fixed) or "–",
        "\n".join(line(name, *values) for name, values in space.items()) or "–",
        "\n".join(final) or "–",
    )
