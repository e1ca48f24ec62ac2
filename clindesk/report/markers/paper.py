"""The methods and results of a study of tests and markers, and where it meets STARD."""

from collections.abc import Iterator, Sequence

from clindesk.engine.metrics.auc_interval import DELONG_PATIENTS
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Heading, Paragraph, Section
from clindesk.report.estimates import estimate_text, rows_text
from clindesk.report.markers import verdicts
from clindesk.report.markers.figures import leading
from clindesk.report.markers.summary import answers
from clindesk.report.markers.tables import cutoffs_of, undecided_note
from clindesk.report.markers.wording import MOST_NAMED, cutoff_text, direction_text, name_of
from clindesk.report.methods.checklist import Item, checklist_grid
from clindesk.report.methods.paragraphs import Parts, under_headings
from clindesk.report.methods.results import patients_text
from clindesk.report.phrases import class_sizes, joined, size_text
from clindesk.text import compact, listing, mark, tr

_CENSORING_MODELLED = mark(
    "The weights came from a penalised Cox model of censoring on the tests, with chances kept "
    "at 0.05 or more."
)
_ONE_CURVE = mark("The weights came from one Kaplan–Meier curve of censoring for all patients.")


def marker_methods(assessment: Assessment, on_request: Sequence[str]) -> Parts:
    """The methods of a run of markers alone, by subheading."""
    used = tr(
        "The analysis used ClinDesk {version}.", version=assessment.result.versions["ClinDesk"]
    )
    return {
        tr("Patients and outcome"): joined(*patients_text(assessment)),
        tr("Tests and markers"): joined(*_tests(assessment), _missing()),
        tr("Cut-offs"): joined(*_cutoffs(assessment)),
        tr("Statistical tests and software"): joined(
            *_precision(assessment), *_comparing(assessment), used
        ),
        tr("Further analyses"): on_request,
    }


def beside_classifiers(assessment: Assessment) -> str:
    """What the methods of a run with classifiers say of its markers, if it has any."""
    if not assessment.result.has_markers or assessment.result.plan.markers_only:
        return ""
    parts = (_tests, _cutoffs, _precision)  # their comparisons stand apart, with their own methods
    return joined(*(sentence for part in parts for sentence in part(assessment)))


def _tests(assessment: Assessment) -> Iterator[str]:
    result = assessment.result
    directions = [direction_text(marker) for marker in result.panel.markers]
    yield tr(
        "Each test was judged as it stands against {target}, in the direction that the user gave "
        "({directions}).",
        target=result.target.label,
        directions="; ".join(directions[:MOST_NAMED] + ["…"] * (len(directions) > MOST_NAMED)),
    )
    if result.target.timing:
        yield tr(
            "Cases had the event by the horizon, and the others did not, competing events "
            "included. Patients censored earlier were allowed for by inverse-probability weights, "
            "so the counts are estimates."
        )
    if (follow_up := result.target.follow_up) and result.plan.markers_only:
        yield tr(_CENSORING_MODELLED if follow_up.leaving else _ONE_CURVE)


def _missing() -> str:
    return tr("No value was filled in: each figure is for the rows that have the tests concerned.")


def _cutoffs(assessment: Assessment) -> Iterator[str]:
    result, setting = assessment.result, assessment.result.panel.setting
    typed = [
        cutoff_text(marker, cutoff.value)
        for marker in result.panel.markers
        for cutoff in cutoffs_of(assessment, marker)
        if cutoff.rule == "typed" and cutoff.value is not None
    ]
    if typed:
        yield tr("The user gave these cut-offs: {cutoffs}.", cutoffs=listing(typed, MOST_NAMED))
    yield undecided_note(assessment, result.panel.markers)
    if all(marker.is_yes_no for marker in result.panel.markers):
        yield tr("Every test has two results, so no cut-off was picked.")
        return
    yield tr(
        "Three exploratory cut-offs were picked among the observed values: by Youden's index, for "
        "the best specificity at a sensitivity of at least 95% (rule-out), and for the reverse "
        "(rule-in). To correct for optimism, each was also picked in the training data and tested "
        "on the rest, using {scheme}.",
        scheme=setting.scheme.describe(
            result.dataset, setting.splits, lambda count: rows_text(result, count)
        ),
    )


def _precision(assessment: Assessment) -> Iterator[str]:
    yield tr(
        "Intervals are 95% CIs: DeLong's for the AUC, or Newcombe's with under {least} patients in "
        "a class or an AUC near 1; Wilson's for shares; and by the log method for likelihood "
        "ratios.",
        least=DELONG_PATIENTS,
    )
    if assessment.result.dataset.has_repeats:
        yield tr("Intervals and tests allow for patients with several rows.")
    if prevalence := assessment.reporting.prevalence:
        yield tr(
            "Predictive values were worked out by Bayes' rule for a prevalence of {share}%.",
            share=compact(100 * prevalence),
        )


def _comparing(assessment: Assessment) -> Iterator[str]:
    panel = assessment.result.panel
    if len(panel.markers) > 1:
        yield tr("AUCs were compared by DeLong's paired test, with Holm's adjustment.")
    if panel.yes_no_pairs:
        yield tr(
            "Yes/no tests were compared among cases and among the others by McNemar's test, which "
            "was exact unless rows were weighted or repeated, again with Holm's adjustment."
        )
    yield from verdicts.combining_method(assessment)


def marker_results(assessment: Assessment) -> Section:
    """A draft for a manuscript, of a run that has markers alone."""
    markers = leading(assessment)
    aucs = (f"{name_of(marker)} {estimate_text('auc', marker.auc)}" for marker in markers)
    said, combined = answers(assessment), verdicts.combining_verdict(assessment)
    at_cutoffs = [verdicts.at_main_cutoff(assessment, marker) for marker in markers]
    parts = {
        tr("Patients"): joined(*patients_text(assessment)),
        tr("Performance"): joined(
            *(sentence for sentence in said if sentence not in (*at_cutoffs, combined)),
            tr("The AUCs (95% CI) were: {aucs}.", aucs="; ".join(aucs)) if markers[1:] else "",
        ),
    }
    added = {tr("Added value"): joined(combined, *verdicts.combining_evidence(assessment))}
    blocks = (
        *under_headings(parts),
        Heading(tr("Cut-offs")),
        *map(Paragraph, filter(None, at_cutoffs)),  # one each, so no caveat strays to another
        *under_headings(added),
    )
    return Section("results", tr("Results"), blocks, draft=True)


def stard_section(assessment: Assessment) -> Section:
    opening = tr(
        "STARD 2015 lists what a paper on a test's accuracy should report. This report covers the "
        "items with a page. The others are the author's to supply."
    )
    grid = checklist_grid(_stard_items(assessment), tr("What was done, or is to be said"))
    return Section("stard", tr("Appendix: STARD checklist"), (Paragraph(opening), grid))


def _stard_items(assessment: Assessment) -> Iterator[Item]:
    result, methods = assessment.result, ("methods",)
    opening = tr("Say that accuracy was studied, what the test is for, and what was expected.")
    yield "1–4", tr("Title and aims"), opening, ()
    design = tr(
        "Say where, when and how patients were chosen, and whether data were planned ahead."
    )
    yield "5–9", tr("Design and patients"), design, ()
    measured = tr(
        "Say how the tests and the outcome were measured, and why that standard was used."
    )
    yield "10, 11", tr("Tests and reference standard"), measured, ()
    prior = tr("Say whether each given cut-off was fixed before the data were seen.")
    yield "12", tr("Cut-offs"), joined(*_cutoffs(assessment), prior), ("markers", "methods")
    blind = tr("Say what those who read the tests, and those who judged the outcome, knew.")
    yield "13", tr("Blinding"), blind, ()
    analysis = joined(*_precision(assessment), *_comparing(assessment))
    yield "14", tr("Analysis"), analysis, methods
    unclear = tr("Say how an indeterminate result was entered in the table.")
    yield "15, 16", tr("Missing data"), joined(_missing(), unclear), ("patients", "methods")
    varied = tr("Say which comparisons of subgroups or centres were planned, if any.")
    yield "17", tr("Variation in accuracy"), varied, ("subgroups",)
    yield "18", tr("Sample size"), tr("Say how the number of patients was decided."), ()
    flow = tr(
        "{size}; the outcome was {classes}.", size=size_text(result), classes=class_sizes(result)
    )
    yield "19, 20", tr("The patients"), flow, ("patients",)
    spectrum = tr(
        "Describe the cases' severity, the others' diagnoses, and the time and any treatment "
        "between test and outcome."
    )
    yield "21, 22", tr("Spectrum and timing"), spectrum, ()
    counts = tr("The 2 × 2 counts at each cut-off, and every measure with its 95% CI.")
    yield "23, 24", tr("Accuracy"), counts, ("markers", "marker-pairs")
    ending = tr(
        "Give harms, limits, what follows for practice, registration, protocol and funding."
    )
    yield "25–30", tr("Discussion and the rest"), ending, ()
