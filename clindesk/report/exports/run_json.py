"""All the JSON of one run."""

from clindesk.report.exports.paper import paper_json
from clindesk.report.exports.prognosis import prognosis_json
from clindesk.report.exports.results import Json, result_json
from clindesk.report.view import View


def run_json(view: View) -> Json:
    """The JSON of `compare`, `report` and `update`, with nothing that identifies a patient."""
    found = result_json(view.assessment) | prognosis_json(view.assessment)
    return found | paper_json(view.assessment, view.runs)
