"""A published Cox equation is tried on a table that has dates, and no follow-up time."""

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit
from pytest import approx

from clindesk.store.files import load_either
from tests.engine.survival.clinic import dated


def test_the_dates_make_the_outcome_and_can_be_corrected(user, tmp_path):
    frame, days, ends = dated(300)
    frame.to_csv(tmp_path / "clinic.csv", index=False)

    def typing(dialog):
        user.choose("Kind of model", "Cox regression", dialog, wait=False)
        dialog.findChild(QPlainTextEdit).setPlainText("0.8*marker")
        for name, text in (("Name or paper", "Li"), ("Horizon", "5"), ("Baseline survival", "0.7")):
            user.type(name, text, dialog, wait=False)
        user.confirm(dialog)

    def correcting(dialog):
        user.choose("Follow-up time", "From dates…", dialog, wait=False)
        user.confirm(dialog)

    def counting_death(dialog):
        user.choose("Death", "Is part of the event", dialog, wait=False)
        user.confirm(dialog)

    with user.answering(user.file(tmp_path / "clinic.csv"), typing):
        user.click("Type in a published model…")
    applied = user.session.scored[1]
    assert applied.risks[:, 1] == approx(1 - 0.7 ** np.exp(0.8 * frame.marker))
    assert applied.follow_up.time == approx(days)
    assert applied.follow_up.status.tolist() == ends.tolist()

    with user.answering(correcting, counting_death):
        user.click("Correct the equation…")
    assert user.session.scored[1].follow_up.status.tolist() == (ends > 0).tolist()
    with user.answering(user.file(tmp_path / "tried.clindesk")):
        user.menu("Save study")
    assert load_either(tmp_path / "tried.clindesk").shared.timing.horizon == 5 * 365.25
