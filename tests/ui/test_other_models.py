"""Someone else's equation, from typing it in to saving its recalibration."""

import numpy as np
import pytest
from PySide6.QtWidgets import QPlainTextEdit

from clindesk.store.files import load_model
from tests.engine.making import followed
from tests.ui.driver import pause


def test_a_cox_equation_is_typed_corrected_validated_and_recalibrated(user, tmp_path):
    frame, model = followed(500), tmp_path / "updated.clindesk-model"
    frame.to_csv(tmp_path / "ward.csv", index=False)

    def write(dialog, equation):
        dialog.findChild(QPlainTextEdit).setPlainText(equation)
        pause()

    def typing(dialog):
        user.choose("Kind of model", "Cox regression", dialog, wait=False)
        user.choose("Class to detect", "relapse", dialog, wait=False)
        write(dialog, "8*psa + 0.5*(stage = late)")
        for name, text in {
            "Name or paper": "Rossi",
            "Horizon": "5",
            "Baseline survival": "0,9",
        }.items():
            user.type(name, text, dialog, wait=False)
        user.confirm(dialog)
        assert dialog.isVisible()  # no column is called psa
        user.choose("psa", "marker", dialog, wait=False)
        user.confirm(dialog)

    def correcting(dialog):
        write(dialog, "0.8*psa + 0.5*(stage = late)")
        user.confirm(dialog)

    def rivals(dialog):
        user.choose("Split by", "stage", dialog, wait=False)
        user.choose("Existing score", "noise", dialog, wait=False)
        user.confirm(dialog)

    with user.answering(user.file(tmp_path / "ward.csv"), typing):
        user.click("Type in a published model…")
    with user.answering(correcting):
        user.click("Correct the equation…")
    with user.answering(rivals):
        user.click("Subgroups and scores…")
    applied = user.session.scored[1]
    score = 0.8 * frame.marker + 0.5 * (frame.stage == "late")
    assert applied.risks[:, 1] == pytest.approx(1 - 0.9 ** np.exp(score))
    assert [each.name for each in (*applied.subgroups, *applied.score_columns)] == [
        "stage",
        "noise",
    ]

    user.click("Recalibrate", user.window.banner)
    with user.answering(user.file(model)):
        user.click("Save the updated model…")
    updated = load_model(model)
    (record,) = updated.recalibrations
    assert (updated.published.source, record.table) == ("Rossi", "ward.csv")
    assert record.intercept == pytest.approx(np.log(0.4 / -np.log(0.9)), abs=0.3)
