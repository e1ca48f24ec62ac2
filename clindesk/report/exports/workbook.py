"""Every number of a run, in one workbook that may be shared."""

from clindesk.engine.results.assessment import Assessment
from clindesk.report.exports.paper import paper_sheets
from clindesk.report.exports.results import result_sheets
from clindesk.report.markers.exports import marker_sheets
from clindesk.tables.export import xlsx_bytes


def results_workbook(assessment: Assessment) -> bytes:
    """Every figure of a run as .xlsx, with nothing that names a patient."""
    shared = assessment.anonymous
    of_models = {} if shared.result.plan.markers_only else result_sheets(shared)
    return xlsx_bytes(of_models | marker_sheets(shared) | paper_sheets(shared))
