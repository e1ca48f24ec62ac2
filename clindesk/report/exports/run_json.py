"""All the JSON of one run."""

from clindesk.report.exports.paper import paper_json
from clindesk.report.exports.prognosis import prognosis_json
from clindesk.report.exports.results import result_json
from clindesk.report.exports.values import Json
from clindesk.report.markers.exports import markers_alone_json, with_markers
from clindesk.report.methods.decisions import mended_json
from clindesk.report.sections.model.explanation import run_explanation_json
from clindesk.report.view import View


def run_json(view: View) -> Json:
    """The JSON of `compare`, `report` and `update`, with nothing that identifies a patient."""
    assessment = view.assessment
    whole = markers_alone_json if view.result.plan.markers_only else result_json
    found = with_markers(whole(assessment), assessment) | prognosis_json(assessment)
    found |= run_explanation_json(assessment)
    return (
        found | paper_json(assessment, view.runs) | mended_json(view.result, assessment.reporting)
    )
