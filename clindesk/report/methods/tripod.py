"""Where the report meets the TRIPOD+AI checklist."""

from collections.abc import Collection, Iterator

from clindesk.engine.checks.after import findings
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.centres import centres_of
from clindesk.report.bedside.equation import has_printed_equation
from clindesk.report.blocks import Section
from clindesk.report.methods import follow_up, procedure
from clindesk.report.methods.checklist import Item, checklist_section
from clindesk.report.phrases import calling_rule, class_sizes, joined, size_text, subject, subjects
from clindesk.report.sections.conclusion import quoted_score
from clindesk.report.sections.transportability.centres import expectation
from clindesk.study.study import Run
from clindesk.text import listing, mark, quoted, tr, trn


def tripod_section(assessment: Assessment, run: Run, sections: Collection[str]) -> Section:
    """The TRIPOD+AI checklist. `sections` holds the keys of those in the report."""
    return checklist_section((*_methods(assessment, run), *_results(assessment, sections)))


def _methods(assessment: Assessment, run: Run) -> Iterator[Item]:
    result = assessment.result
    checked = trn(
        "Automatic checks for leaks, repeated patients, duplicates and suspect values, among "
        "others, gave {n} caution.",
        "Automatic checks for leaks, repeated patients, duplicates and suspect values, among "
        "others, gave {n} cautions.",
        len(findings(assessment)),
    )
    steps = len(run.recipe.steps)
    cleaned = trn(
        "The user applied {n} cleaning step.", "The user applied {n} cleaning steps.", steps
    )
    yield (
        "7",
        tr("Data preparation"),
        joined(checked, cleaned if steps else ""),
        ("summary", "findings", "methods"),
    )
    if timed := follow_up.definition(result):
        yield "8a", tr("Outcome and horizon"), timed, ("methods",)
    chosen = trn(
        "The user offered {n} predictor; the reasons are the author's to give.",
        "The user offered {n} predictors; the reasons are the author's to give.",
        len(result.dataset.predictors),
    )
    selected = procedure.selection_of_predictors(result)
    yield "9a", tr("Choice of predictors"), joined(chosen, selected), ("settings",)
    yield "10", tr("Sample size"), procedure.sample_size(assessment), ("methods",)
    yield "11", tr("Missing data"), procedure.missing(result), ("patients", "methods")
    yield "12a", tr("Partitioning"), procedure.validation(result), ("methods",)
    yield "12b", tr("Predictor handling"), procedure.handling(result), ("methods",)
    tuned_itself = (each.final.tuned_itself for each in result.evaluations.values())
    if any(spec.space for spec in result.plan.classifiers) or any(tuned_itself):
        built = mark("Tuned inside the training data, and validated internally: {names}.")
    else:
        built = mark("Fitted with fixed settings, and validated internally: {names}.")
    names = subjects(assessment, result.evaluations)
    picked = procedure.choice(assessment) if result.selection else ""
    yield (
        "12c",
        tr("Model building"),
        joined(tr(built, names=names), picked),
        ("methods", "settings"),
    )
    if pooling := procedure.centres(result):
        yield "12d", tr("Differences between centres"), pooling, ("methods",)
    measured = tr("Discrimination, calibration and net benefit, with their plots.")
    yield (
        "12e",
        tr("Measures"),
        joined(measured, follow_up.measuring(result)),
        ("methods", "formulas"),
    )
    yield "13", tr("Class imbalance"), procedure.imbalance(result), ("methods",)
    if assessment.reporting.subgroups:
        fairness = tr(
            "Performance was compared across subgroups of {columns}. Models were not adjusted for "
            "fairness.",
            columns=listing(map(quoted, assessment.reporting.subgroups)),
        )
    else:
        fairness = tr("Not assessed in this run: no subgroups were chosen.")
    yield "14", tr("Fairness"), fairness, ("subgroups",)
    output = tr("Each model gives a risk of {target}.", target=result.target.label)
    yield "15", tr("Model output"), joined(output, calling_rule(assessment)), ("threshold",)


def _results(assessment: Assessment, sections: Collection[str]) -> Iterator[Item]:
    result = assessment.result
    flow = tr(
        "Of the file's {total} data rows, {count} were analysed.",
        total=result.table.rows_read,
        count=len(result.dataset),
    )
    flow = joined(flow, follow_up.standing(result.target))
    yield "20a", tr("Participant flow"), flow, ("patients", "follow_up")
    described = tr("Table 1 describes the patients, and counts the missing values.")
    yield "20b", tr("Characteristics"), described, ("patients",)
    counted = tr(
        "{size}; the outcome was {classes}.", size=size_text(result), classes=class_sizes(result)
    )
    if "external" in sections:
        beside = tr("The predictors and outcome are set beside those of the training table.")
        yield "20c", tr("Comparison with the development data"), beside, ("external",)
    yield "21", tr("Patients and events"), counted, ("patients",)
    yield "22", tr("Model specification"), *_specification(assessment, sections)
    score = tr("The estimate for new patients is {score}.", score=quoted_score(assessment))
    elsewhere = (
        "" if "external" in sections else tr("This study file holds no external validation.")
    )
    pages = ("summary", "overview", "measures", "subgroups", "drift", "external")
    yield "23a", tr("Performance"), joined(score, elsewhere), pages
    if found := centres_of(assessment, result.pick):
        yield "23b", tr("Differences between centres"), expectation(found), ("centres",)


def _specification(
    assessment: Assessment, sections: Collection[str]
) -> tuple[str, tuple[str, ...]]:
    if (key := recommended(assessment)) is None:
        return tr("None is given, since no model should be used."), ("summary",)
    model, name = assessment.result.evaluations[key].final, subject(assessment, key)
    if "equation" in sections and has_printed_equation(model):
        return tr("The whole equation of {name} is printed.", name=name), ("equation",)
    exported = tr(
        "The settings of {name} are listed. The fitted model can be exported as a file.", name=name
    )
    return exported, ("settings",)
