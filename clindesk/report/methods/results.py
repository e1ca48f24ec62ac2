"""What one run found, as paragraphs to start a manuscript's Results from."""

from collections.abc import Iterable, Iterator, Sequence

from clindesk.engine.checks.after import flaws
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.checks.verdicts import verdicts
from clindesk.engine.metrics.comparisons import allows_verdict
from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Caution, Paragraph, Section
from clindesk.report.estimates import estimate_text, p_phrase, unit_text
from clindesk.report.figures.flow import exclusions
from clindesk.report.methods import follow_up
from clindesk.report.methods.paragraphs import under_headings
from clindesk.report.phrases import (
    class_sizes,
    joined,
    macro_note,
    size_text,
    subject,
    threshold_text,
)
from clindesk.report.sections.comparison.existing_scores import against_score
from clindesk.report.sections.comparison.verdicts import among_classifiers
from clindesk.report.sections.conclusion import conclusion, elsewhere
from clindesk.report.sections.gains.added import added_section
from clindesk.report.sections.model.short import short_section
from clindesk.report.sections.ratios import ratios_section
from clindesk.report.sections.runs import sensitivity_text
from clindesk.report.sections.subgroups import subgroups_section
from clindesk.report.sections.usefulness.calibration import calibration_verdict
from clindesk.text import tr


def results_section(
    assessment: Assessment, external: Sequence[Section], named: Sequence[Assessment] = ()
) -> Section:
    """A draft of the Results. Where the summary doubts the model, so does this, in its words."""
    sound = recommended(assessment) and not flaws(assessment)
    asked = [ratios_section(assessment)] if assessment.reporting.ratios else []
    added = (one.text for one in added_section(assessment).blocks if isinstance(one, Paragraph))
    divided = [subgroups_section(assessment)] if sound and assessment.reporting.subgroups else []
    parts = {
        tr("Patients"): joined(*patients_text(assessment)),
        tr("Performance"): joined(
            *(
                (*_discrimination(assessment), *_usefulness(assessment))
                if sound
                else conclusion(assessment)
            )
        ),
        tr("Subgroups and centres"): joined(
            *(elsewhere(assessment) if sound else ()), *(t for one in divided for t in _gist(one))
        ),
        **{section.title: joined(*_gist(section)) for section in (*asked, *external)},
        tr("Added value"): joined(*added),
        tr("Sensitivity analyses"): joined(*sensitivity_text(named)),
    }
    blocks = tuple(under_headings(parts))
    return Section("results", tr("Results"), blocks, draft=True)


def patients_text(assessment: Assessment) -> Iterator[str]:
    result = assessment.result
    if reasons := exclusions(result):
        yield tr(
            "Of the file's {total} data rows, we excluded {count} ({reasons}).",
            total=result.table.rows_read,
            count=sum(count for _, count in reasons),
            reasons="; ".join(f"{why[0].lower()}{why[1:]}: {count}" for why, count in reasons),
        )
    yield tr(
        "The analysis included {size}; the outcome was {classes}.",
        size=size_text(result),
        classes=class_sizes(result),
    )
    yield follow_up.observed(assessment)


def _discrimination(assessment: Assessment) -> Iterator[str]:
    result = assessment.result
    name = subject(assessment, result.pick)
    auc = estimate_text("auc", assessment.estimate(assessment.quoted, "auc"))
    if result.selection:
        aucs = [assessment.auc(key).value for key in result.evaluations]
        low, high = unit_text(min(aucs)), unit_text(max(aucs))
        if low != high:
            yield tr("The classifiers' AUCs ranged from {low} to {high}.", low=low, high=high)
        if allows_verdict(assessment.predictions(result.pick)):
            yield among_classifiers(assessment)
        yield tr(
            "We selected {name}; allowing for that choice, the AUC (95% CI) was {auc}.",
            name=name,
            auc=auc,
        )
    else:
        yield tr("In internal validation, {name} had an AUC (95% CI) of {auc}.", name=name, auc=auc)
    yield from _gist(short_section(assessment, result.pick, brief=True))
    yield follow_up.performance(assessment)
    yield macro_note(assessment)
    if key := assessment.chance_test:
        yield tr("The permutation test gave {p}.", p=p_phrase(result.permutations[key].p))
    else:
        yield tr("No permutation test was run.")
    yield from (against_score(assessment, score) for score in result.plan.roles.existing_scores)


def _usefulness(assessment: Assessment) -> Iterator[str]:
    key = assessment.result.pick
    predictions, cutoff = assessment.against_rest(key), assessment.cutoff(key)
    of = Performance.at(predictions, cutoff.applied).estimate

    def figures(metrics: Iterable[str]) -> dict[str, str]:
        return {metric: estimate_text(metric, of(metric)) for metric in metrics}

    yield tr(
        "For {target}, the ratio of observed to expected cases was {observed_expected}, the "
        "calibration slope {calibration_slope} and the Brier score {brier}.",
        target=assessment.target.label,
        **figures(("calibration_slope", "observed_expected", "brier")),
    )
    yield calibration_verdict(subject(assessment, key), verdicts(assessment).calibration)
    yield tr(
        "At a risk threshold of {risk}, sensitivity was {sensitivity}, specificity {specificity}, "
        "the positive predictive value {precision} and the negative predictive value {npv}.",
        risk=threshold_text(cutoff.typical),
        **figures(("sensitivity", "specificity", "precision", "npv")),
    )
    if cutoff.optimistic:
        yield tr("It was picked on the test predictions, which is optimistic.")
    if span := verdicts(assessment).benefit.clear_range:
        low, high = map(threshold_text, span)
        yield tr(
            "Net benefit clearly exceeded that of treating all or no patients at thresholds from "
            "{low} to {high}.",
            low=low,
            high=high,
        )
    else:
        yield tr("At no threshold did net benefit clearly exceed that of treating all or none.")


def _gist(section: Section) -> Iterator[str]:
    """The lead sentence, and whatever a reader must know before relying on it."""
    for block in section.blocks:
        if isinstance(block, Paragraph) and block.lead:
            yield block.text
        elif isinstance(block, Caution) and block.severity != "note":
            yield block.on_paper or block.text
