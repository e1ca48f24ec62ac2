"""The flow of patients, carried on to each test's results."""

from dataclasses import replace

from clindesk.engine.results.assessment import Assessment
from clindesk.report.figures.shapes import Flow, Stage
from clindesk.report.markers.figures import leading
from clindesk.report.markers.tables import censoring_note, main_cutoff
from clindesk.report.markers.wording import cutoff_text, name_of
from clindesk.report.phrases import joined
from clindesk.text import tr


def with_results(flow: Flow, assessment: Assessment) -> Flow:
    """The flow with a last stage for the tests' results, if the run has markers alone."""
    if not assessment.result.plan.markers_only:
        return flow
    lines, lacking = [], []
    for marker in leading(assessment):
        cutoff = main_cutoff(assessment, marker)
        if missing := int((~marker.present).sum()) + cutoff.undecided:
            lacking.append(f"{name_of(marker)}: {missing}")
        tp, fp, fn, tn = (round(getattr(cutoff.cells, cell)) for cell in ("tp", "fp", "fn", "tn"))
        if cutoff.value is not None:
            line = tr(
                "{rule}: {positive} positive (cases: {found}), {negative} negative "
                "(cases: {missed})",
                rule=cutoff_text(marker, cutoff.value),
                positive=tp + fp,
                found=tp,
                negative=fn + tn,
                missed=fn,
            )
            lines.append(line)
    stage = Stage((tr("Test results"), *lines), (tr("No result"), *lacking) if lacking else ())
    caption = joined(flow.caption, censoring_note(assessment))
    return replace(flow, stages=(*flow.stages, stage), caption=caption)
