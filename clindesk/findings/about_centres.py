"""About centres and dates: testing in another place, or at a later time."""

from clindesk.findings.definition import Caution
from clindesk.findings.remedies import LeaveCentresOut, SetCentre
from clindesk.text import mark, tr

CENTRE_AS_PATIENT = Caution(
    "centre-as-patient",
    "warning",
    mark(
        "{column} looks like a centre, but it is the patient column, so all the patients of a "
        "centre count as one. Make it the centre column, and validate by leaving one centre out."
    ),
    remedies=lambda f: [SetCentre(tr("Make it the centre column"), f.columns[0])],
)
CENTRE_AS_PREDICTOR = Caution(
    "centre-as-predictor",
    "note",
    mark(
        "{column} looks like a centre, and is a predictor, so the model cannot be used in any "
        "other. Make it the centre column to see how well the model travels."
    ),
    remedies=CENTRE_AS_PATIENT.remedies,
)
CENTRES_MIXED = Caution(
    "centres-mixed",
    "note",
    mark(
        "The centres in {column} are mixed in every split, so the figures hold for these same "
        "centres. To know what to expect in a new one, leave one centre out."
    ),
    remedies=lambda f: [LeaveCentresOut(tr("Leave one centre out"))],
)
UNPLACED_ROWS = Caution(
    "unplaced-rows",
    "warning",
    mark(
        "Rows with nothing in {column} ({rows}) could belong to either side of a split, so the "
        "validation neither learnt from them nor tested them. The final model uses them."
    ),
)
PATIENTS_ON_BOTH_SIDES = Caution(
    "patients-on-both-sides",
    "note",
    mark(
        "Some patients ({patients}) have rows on both sides of a split by {column}. When one of "
        "their rows is tested, none of the others is learnt from."
    ),
)
