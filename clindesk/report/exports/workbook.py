"""Every number of a run, in one workbook that may be shared."""

from clindesk.engine.results.assessment import Assessment
from clindesk.report.exports.paper import paper_sheets
from clindesk.report.exports.results import result_sheets
from clindesk.tables.export import xlsx_bytes


def results_workbook(assessment: Assessment) -> bytes:
    """Every figure of a run as .xlsx, with nothing that names a patient."""
    return xlsx_bytes(result_sheets(assessment.anonymous) | paper_sheets(assessment.anonymous))
