"""The one page before a run: the outcome, what was mended, and what only the user can know."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QWidget

from clindesk.findings.about_setup import RARE_OUTCOME
from clindesk.findings.alike import together
from clindesk.report.sections.findings import QUESTIONS, questions
from clindesk.study.planning import Preview, with_event, with_predictors
from clindesk.text import number, tr, trn
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import MARGIN, clear, column, holder, row, scrolling
from clindesk.ui.controls.widgets import (
    Choice,
    Label,
    check_box,
    form,
    heading,
    name_of,
    no_mnemonic,
)
from clindesk.ui.data.roles import OutcomeChoices
from clindesk.ui.notices import Message, mend_message
from clindesk.ui.question_list import QuestionList
from clindesk.ui.remedies import fixes
from clindesk.ui.results.reporting_controls import PrevalenceField
from clindesk.ui.session import Session

_SIZE, _LEFT = (1000, 560), 400  # pixels: the page, and its column of fixed controls
_MOST_LISTED = 30
_LONGEST_NAME = 36  # letters


def review(parent: QWidget, session: Session) -> bool:
    """Whether a run may start. The page is shown first, unless it has nothing new to say."""
    if not session.state.needs_review:
        return True
    page = ReviewPage(parent, session)
    accepted = dialogs.answer_to(page) == QDialog.DialogCode.Accepted
    page.deleteLater()
    return accepted


def _about_strongest() -> list[QWidget]:
    advice = tr("Untick any that is not known at the moment of decision.")
    return [heading(tr("Strongest on their own"), 1.1), Label(advice, "muted")]


class ReviewPage(QDialog):
    """The page before a run. Messages come and go on the right, so no control on the left moves."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._listed_for: tuple[object, ...] = ()
        self._listed: list[tuple[str, float]] = []
        self._confirmed = False
        self.setWindowTitle(tr("Before the run"))
        self._outcome = OutcomeChoices(session, self, letters=24)
        self._about = Label(tone="muted")
        self._about.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self._strongest, self._ticks = column(spacing=0), list[QCheckBox]()
        options = ((None, tr("No answer")), (True, tr("Yes")), (False, tr("No")))
        asked = questions(session.plan)
        self._answers = {each.field: Choice(tr(each.text), options) for each in asked}
        self._answer_rows = {}
        for field, choice in self._answers.items():
            choice.show_value(getattr(session.state.answers, field))
            name = name_of(choice)
            name.setWordWrap(True)
            line = row(name, choice)
            line.setStretchFactor(name, 1)
            self._answer_rows[field] = holder(line)
        prevalence = PrevalenceField(session)
        prevalence.setPlaceholderText("")
        prevalence.refresh()
        self._prevalence = holder(row(name_of(prevalence), None, prevalence))
        self._uncorrected = Label(
            tr("With follow-up times this cannot be corrected, so no model will be recommended.")
        )
        self._answers["sampled_separately"].chosen.connect(self._ask_prevalence)
        self._answers["sampled_separately"].chosen.connect(self._refresh)
        left = holder(
            column(
                heading(tr("What to predict"), 1.1),
                form(self._outcome.outcome, self._outcome.positive),
                self._about,
                *([] if session.plan and session.plan.markers_only else _about_strongest()),
                self._strongest,
                None,
                heading(tr("For the report (optional)"), 1.1),
                *self._answer_rows.values(),
                self._prevalence,
                self._uncorrected,
                spacing=6,
            )
        )
        left.setFixedWidth(_LEFT)
        self._ask_prevalence()
        self._messages, self._questions = column(spacing=6), QuestionList(session)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.run_button = buttons.button(standard.Ok)
        self.run_button.setText(tr("Run"))
        self.run_button.setDefault(True)
        buttons.accepted.connect(self._confirm)
        buttons.rejected.connect(self.reject)
        self._status = Label(tone="muted")
        bottom = row(self._status, buttons)
        bottom.setStretchFactor(self._status, 1)
        self._right = scrolling(column(self._messages, None))
        body = row(left, self._right, spacing=2 * MARGIN)
        self.setLayout(column(body, bottom, spacing=12, margin=MARGIN))
        self.resize(*_SIZE)
        session.checked.connect(self._refresh)
        for signal in (session.plan_changed, session.filing.changed):
            signal.connect(self._show_status)
        self._refresh()
        self.run_button.setFocus()

    def _ask_prevalence(self) -> None:
        sampled, plan = bool(self._answers["sampled_separately"].value()), self._session.plan
        in_vain = sampled and bool(plan and plan.roles.timing)
        self._prevalence.setEnabled(sampled)
        self._prevalence.setVisible(not in_vain)
        self._uncorrected.setVisible(in_vain)

    def _confirm(self) -> None:
        """Takes Run as vouching for the outcome and the class, which the checks then see again."""
        session = self._session
        assert session.study and session.plan
        chosen = {field: choice.value() for field, choice in self._answers.items()}
        session.set_answers(replace(session.state.answers, **chosen), session.state.prevalence)
        if session.plan.roles.unconfirmed:
            self._confirmed = True
            session.set_plan(
                with_event(session.study.table, session.plan, session.plan.roles.positive)
            )
        else:
            self.accept()

    def _refresh(self) -> None:
        known = self._session.state.checked
        if known is None or known.plan is None:
            return
        confirmed, self._confirmed = self._confirmed, False
        if confirmed and not (known.questions or known.problem):
            self.accept()
            return
        timing = known.plan.roles.timing
        self._about.setText(
            tr(
                "By {horizon}, with “{column}” as the follow-up time.",
                horizon=timing.horizon_text,
                column=timing.column,
            )
            if timing
            else tr("The class to detect counts as a case, usually the disease.")
        )
        for question in QUESTIONS:
            self._answer_rows[question.field].setVisible(question.timed in (None, bool(timing)))
        self._ask_prevalence()
        self._show_strongest(known)
        self._show_messages(known)
        self._show_status()

    def _show_status(self) -> None:
        known = None if self._session.filing.busy else self._session.state.checked
        count = len(known.questions) if known else 0
        self.run_button.setEnabled(bool(known and not (count or known.problem)))
        waiting = trn("{n} question to answer first.", "{n} questions to answer first.", count)
        self._status.setText(waiting if count else "")

    def _show_strongest(self, known: Preview) -> None:
        """An unticked predictor keeps its place. Only an answer that changes values ranks anew."""
        assert known.plan is not None
        roles, listed_for = known.plan.roles, self._listed_for
        is_same_outcome = listed_for[1:] == (roles.outcome, roles.time)
        if known.strongest and not (is_same_outcome and listed_for[0] is known.table):
            self._listed_for = (known.table, roles.outcome, roles.time)
            kept = self._listed if is_same_outcome else []
            unticked = [each for each in kept if each[0] not in roles.predictors]
            ranked = sorted([*unticked, *known.strongest], key=lambda each: -each[1])
            self._listed = ranked[: max(len(kept), len(known.strongest))]
        for at in range(len(self._ticks), len(self._listed)):
            self._ticks.append(check_box("", partial(self._tick, at)))
            self._strongest.addWidget(self._ticks[at])
        for box in self._ticks[len(self._listed) :]:
            box.hide()
        for box, (name, auc) in zip(self._ticks, self._listed, strict=False):
            title = found.title if (found := known.table.find(name)) else name
            title = title if len(title) <= _LONGEST_NAME else title[: _LONGEST_NAME - 1] + "…"
            text = tr("{name} (AUC {auc})", name=title, auc=number(auc))
            box.setText(no_mnemonic(text))
            box.setAccessibleName(text)
            box.setChecked(name in roles.predictors)
            box.show()

    def _tick(self, at: int) -> None:
        if (study := self._session.study) and (plan := self._session.plan):
            name, used = self._listed[at][0], self._ticks[at].isChecked()
            self._session.set_plan(with_predictors(study.table, plan, [name], used))

    def _show_messages(self, known: Preview) -> None:
        assert known.plan is not None
        session = self._session
        if self._right.isAncestorOf(self.focusWidget()):
            self._right.setFocus()  # it would pass from button to button, and scroll to the last
        clear(self._messages)
        shown: list[QWidget] = [heading(tr("Questions"), 1.1)]
        if known.problem:
            shown.append(
                Message(str(known.problem), "serious", fixes(known.problem, session), False)
            )
        shown += self._questions.messages(known)
        if known.plan.roles.unconfirmed and not known.questions:
            doubt = tr("The table does not say for certain what to predict. Check it on the left.")
            shown.append(Message(doubt, "note", ()))
        if len(shown) == 1:
            shown.append(Label(tr("The checks have no question."), "muted"))
        shown.append(heading(tr("Mended"), 1.1))
        # After case–control sampling the threshold follows the true prevalence, not the table's.
        sampled = self._answers["sampled_separately"].value()
        mends = [
            one for one in known.plan.mended if not (sampled and one.definition is RARE_OUTCOME)
        ]
        shown += (mend_message(each, session) for each in together(mends, least=4)[:_MOST_LISTED])
        if not mends:
            shown.append(Label(tr("Nothing needed mending."), "muted"))
        for widget in shown:
            self._messages.addWidget(widget)
            widget.show()  # at once, or the list would be empty for a moment and scroll to its top
