"""The answers in words: how good each test is, which is best, and whether combining them helps."""

import math
from collections.abc import Iterator

from clindesk.engine.metrics.comparisons import Comparison
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.subgroups import difference
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.markers.combination import FEWEST_IN_A_CLASS, MOST_COMBINED
from clindesk.engine.results.markers.marker import Marker, MarkerCutoff
from clindesk.report.estimates import (
    estimate_phrase,
    estimate_text,
    p_phrase,
    rows_text,
    share_text,
    value_text,
)
from clindesk.report.figures.comparison import difference_text
from clindesk.report.markers.tables import cutoffs_of, main_cutoff, whole_cells
from clindesk.report.markers.wording import MOST_NAMED, cutoff_text, name_of
from clindesk.report.phrases import joined
from clindesk.report.sections.gains.parts import joint_test_text, reconciled, verdict_note
from clindesk.text import listing, mark, tr

_CHANCE = Estimate(0.5, 0.5, 0.5)
_UNSTEADY = 0.05  # a rise in a cross-validated share that flattery cannot explain
_MOST_SAID = 3  # the clearest differences between yes/no tests; the table has them all


def auc_pairs(assessment: Assessment) -> list[Comparison]:
    """The markers' AUCs in pairs. Holm's method counts classifiers too, so each has one p-value."""
    result = assessment.result
    if result.plan.markers_only or result.plan.metric != "auc":
        return result.panel.pairs
    return [pair for pair in assessment.comparisons if {pair.a, pair.b} <= {*result.panel.by_key}]


def is_clear(pair: Comparison) -> bool:
    return pair.verdict and pair.p < SIGNIFICANCE


def auc_difference(pair: Comparison) -> str:
    return difference_text("auc", pair.estimate)


def beats_chance(assessment: Assessment) -> bool:
    """Whether the best marker does, allowing for the number from which it was picked."""
    panel = assessment.result.panel
    auc = panel.best.auc
    return auc.low > 0.5 and difference(auc, _CHANCE)[1] * len(panel.markers) < SIGNIFICANCE


def headline(assessment: Assessment) -> str:
    """The one answer: how good the best marker is, and whether it is clearly the best."""
    panel = assessment.result.panel
    best, alone = panel.best, len(panel.markers) == 1
    values = {"name": name_of(best), "auc": estimate_phrase("auc", best.auc)}
    if not beats_chance(assessment):
        if alone:
            return tr("{name} does not clearly tell cases from the others ({auc}).", **values)
        return tr(
            "Allowing for their number, none of the tests clearly tells cases from the others. "
            "{name} does best ({auc}).",
            **values,
        )
    if alone:
        return tr("{name} tells cases from the others better than chance ({auc}).", **values)
    key = best.score.key
    own = [pair.led_by(key) for pair in auc_pairs(assessment) if key in (pair.a, pair.b)]
    ahead = [name_of(panel.by_key[p.b]) for p in own if is_clear(p) and p.difference > 0]
    behind = [name_of(panel.by_key[p.b]) for p in own if is_clear(p) and p.difference < 0]
    level = [name_of(panel.by_key[p.b]) for p in own if not is_clear(p)]
    if behind:
        sentence = mark(
            "{name} has the highest AUC ({auc}), but in the patients who have both it is clearly "
            "worse than {behind}."
        )
    elif not level:
        sentence = mark("{name} is clearly the best test ({auc}).")
    elif not ahead:
        sentence = mark("No test is clearly better than all the others. {name} does best ({auc}).")
    else:
        sentence = mark(
            "{name} does best ({auc}): clearly better than {ahead}, but not than {level}."
        )
    named = {"ahead": listing(ahead, 4), "level": listing(level, 4), "behind": listing(behind, 4)}
    return tr(sentence, **values, **named)


def at_main_cutoff(assessment: Assessment, marker: Marker) -> str:
    """Sentences on the main cut-off or on a typed pair, with the share between them."""
    typed = [each for each in cutoffs_of(assessment, marker) if each.rule == "typed"]
    if len(typed) != 2:
        return at_cutoff(marker, main_cutoff(assessment, marker))
    share = share_text(marker.bands(typed)[1].cells.flagged_share)
    between = tr("Between the two lie {share} of the patients.", share=share)
    return joined(*(at_cutoff(marker, each) for each in typed), between)


def at_cutoff(marker: Marker, cutoff: MarkerCutoff) -> str:
    """Sentences on the counts at that cut-off, and what to expect of one that was picked."""
    if cutoff.value is None:
        return ""
    cells, validated = cutoff.cells, marker.validated.get(cutoff.rule)
    shares = ("sensitivity", "specificity")
    tp, fn, fp, tn = whole_cells(cells)
    said = tr(
        "{rule} finds {found} of the {cases} cases, a sensitivity of {sensitivity}, and clears "
        "{cleared} of the {others} others, a specificity of {specificity}.",
        rule=cutoff_text(marker, cutoff.value),
        found=tp,
        cases=tp + fn,
        cleared=tn,
        others=tn + fp,
        **{metric: estimate_text(metric, cells.estimate(metric)) for metric in shares},
    )
    if cutoff.undecided:
        left_out = tr(
            "This leaves out the results beyond a laboratory limit that could lie on either side "
            "(n = {count}).",
            count=cutoff.undecided,
        )
        said = joined(said, left_out)
    if validated is None:
        return said
    own, tested = ([each.estimate(m).value for m in shares] for each in (cells, validated))
    picked = tr(
        "That cut-off was picked on these patients, which flatters it: picking it afresh in "
        "cross-validation gives {sensitivity} and {specificity}.",
        **{metric: value_text(metric, share) for metric, share in zip(shares, tested, strict=True)},
    )
    moved = any(new > old + _UNSTEADY for old, new in zip(own, tested, strict=True))
    unsteady = tr("Other values were often picked there, so the choice is uncertain.")
    return joined(said, picked, unsteady if moved else "")


def yes_no_verdicts(assessment: Assessment) -> Iterator[str]:
    pairs = assessment.result.panel.yes_no_pairs
    clear = sorted((pair for pair in pairs if pair.p < SIGNIFICANCE), key=lambda pair: pair.p)
    if pairs and not clear:
        yield tr("As yes/no tests, no two clearly differ in sensitivity or specificity.")
    # A gain in one measure is told with any loss in the other.
    told = dict.fromkeys((pair.first, pair.second) for pair in clear[:_MOST_SAID])
    for pair in (one for tests in told for one in clear if (one.first, one.second) == tests):
        order = 1 if pair.found.difference.value > 0 else -1
        better, worse = map(positive_text, (pair.first, pair.second)[::order])
        sentence = mark("{better} is clearly more specific than {worse} ({p}).")
        if pair.metric == "sensitivity":
            sentence = mark("{better} is clearly more sensitive than {worse} ({p}).")
        yield tr(sentence, better=better, worse=worse, p=p_phrase(pair.p))


def positive_text(marker: Marker) -> str:
    """A yes/no test by its positive result."""
    assert marker.positive_from is not None
    return cutoff_text(marker, marker.positive_from)


def combining_verdict(assessment: Assessment) -> str:
    """The sentence on whether combining the markers helps. Empty for one marker."""
    panel = assessment.result.panel
    if (found := panel.combination) is None:
        if len(panel.markers) > MOST_COMBINED:
            return tr("More than {most} tests are not combined.", most=MOST_COMBINED)
        few = tr(
            "The tests were not combined: fewer than {least} cases, or others, have them all.",
            least=FEWEST_IN_A_CLASS,
        )
        return few if panel.markers[1:] else ""
    sentence = {
        "better": mark("Combining the tests clearly improves on {best} alone: {figures}."),
        "worse": mark("Combining the tests does worse than {best} alone: {figures}."),
        "unclear": mark("Combining the tests does not clearly improve on {best} alone: {figures}."),
        "no-verdict": mark("The tests combined, set against {best} alone, give: {figures}."),
    }[found.verdict]
    figures = tr(
        "a cross-validated AUC of {auc}, and a difference of {difference}",
        auc=estimate_text("auc", found.auc),
        difference=auc_difference(found.gain),
    )
    rows = rows_text(assessment.result, found.rows)
    whose = tr("This is for the {rows} with every test.", rows=rows)
    said = tr(sentence, best=name_of(found.best), figures=figures)
    return joined(said, whose if found.rows < len(assessment.result.dataset) else "")


def combining_method(assessment: Assessment) -> Iterator[str]:
    if found := assessment.result.panel.combination:
        yield tr(
            "The tests were combined by logistic regression. Its AUC in the test data was compared "
            "with that of the best single test on the same splits, and the other tests' terms were "
            "tested together in an unpenalised regression."
        )
        if found.logged:
            names = listing(map(name_of, found.logged), MOST_NAMED)
            yield tr("For skewness, logarithms were taken of {names}.", names=names)


def combining_evidence(assessment: Assessment) -> Iterator[str]:
    """The regression's test, and why it may seem to contradict the AUC."""
    if (found := assessment.result.panel.combination) is None:
        return
    if found.verdict == "no-verdict":
        yield verdict_note(found.verdict)
    if found.test is None or math.isnan(found.test.p):
        return
    informs = found.test.p < SIGNIFICANCE
    sentence = mark("The other tests add no clear information to {best} ({test}).")
    if informs:
        sentence = mark("The other tests add information to {best} ({test}).")
    yield tr(sentence, best=name_of(found.best), test=joint_test_text(found.test, found.size))
    yield reconciled(informs, found.verdict)
