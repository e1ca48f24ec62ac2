"""The Report panel: who wrote it, what only the user knows, and how long it is."""

from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QPlainTextEdit, QWidget

from clindesk.engine.results.assessment import Assessment
from clindesk.report.sections.findings import QUESTIONS, questions
from clindesk.report.view import Length
from clindesk.text import LANGUAGES, tr
from clindesk.ui.controls.layouts import MARGIN, column, holder, row, scrolling
from clindesk.ui.controls.widgets import Choice, Label, button, check_box, form, heading
from clindesk.ui.files.saving import Saver
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Session
from clindesk.ui.words import edit_words


class ReportPanel(QWidget):
    def __init__(self, session: Session, saver: Saver) -> None:
        super().__init__()
        self._session, self._saver = session, saver
        self.title, self.author = QLineEdit(maxLength=200), QLineEdit(maxLength=200)
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setMaximumHeight(90)
        for field, name in (
            (self.title, tr("Title")),
            (self.author, tr("Author")),
            (self.notes, tr("Notes")),
        ):
            field.setAccessibleName(name)
        self.described = Choice(tr("Classifier described in detail"), letters=26)
        self.length = Choice(tr("Length"), ((each, tr(each.value)) for each in Length))
        self.paper = Choice(tr("Paper"), (("A4", "A4"), ("Letter", "Letter")))
        languages = ((None, tr("As the window")), *LANGUAGES.items())
        self.language = Choice(tr("Language of the report"), languages)
        self.language.show_value(Preferences().report_language())
        self.language.chosen.connect(
            lambda: Preferences().set_report_language(self.language.value())
        )
        self.decimals = check_box(
            tr("Three decimals for the AUC in the performance table"),
            lambda: session.change_reporting(three_decimals=self.decimals.isChecked()),
        )
        self.words = button(tr("Names and units…"), lambda: edit_words(self.window(), session))
        self.length.show_value(saver.length)
        self.paper.show_value(saver.paper)
        answers = ((None, tr("No answer")), (True, tr("Yes")), (False, tr("No")))
        self.answers = {each.field: Choice(tr(each.text), answers) for each in QUESTIONS}

        writing = form(
            self.title,
            self.author,
            self.notes,
            self.described,
            self.language,
            self.length,
            self.paper,
        )
        writing.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.ExpandingFieldsGrow)
        self._questions = form(*self.answers.values())
        self._waiting = Label(tr("Run the comparison first."), "muted")
        self._body = holder(
            column(
                writing,
                row(self.words, self.decimals, None),
                heading(tr("Export"), 1.2),
                row(
                    button(tr("Export PDF…"), saver.export_pdf),
                    button(tr("Export for Word…"), saver.export_word),
                    button(tr("Export results…"), saver.export_results),
                    button(tr("Export predictions…"), saver.export_predictions),
                    None,
                ),
                heading(tr("Three things only you know"), 1.2),
                Label(
                    tr("They are optional. The report gives your answers, and what each means."),
                    "muted",
                ),
                self._questions,
                spacing=12,
            )
        )
        self._body.setMaximumWidth(760)
        page = column(
            heading(tr("The report"), 1.2),
            self._waiting,
            self._body,
            None,
            spacing=12,
            margin=MARGIN,
        )
        self.setLayout(column(scrolling(page)))
        self._refresh()
        self.title.textEdited.connect(self._write)
        self.author.textEdited.connect(self._write)
        self.notes.textChanged.connect(self._write_notes)
        for choice in (self.described, self.length, self.paper, *self.answers.values()):
            choice.chosen.connect(self._write)
        session.run_changed.connect(self._refresh)

    def _refresh(self) -> None:
        run = self._session.state.kept.run
        self._waiting.setVisible(run is None)
        self._body.setEnabled(run is not None)
        for at, question in enumerate(questions(run.result.plan if run else None)):
            choice = self.answers[question.field]
            choice.setAccessibleName(tr(question.text))
            if isinstance(label := self._questions.labelForField(choice), QLabel):
                label.setText(tr(question.text))
            asked = question.is_asked(run.result.target) if run else not question.timed
            self._questions.setRowVisible(at, asked)
        if run is None:
            return
        reporting = run.reporting
        self.decimals.setChecked(reporting.three_decimals)
        for field, text in ((self.title, reporting.title), (self.author, reporting.author)):
            if field.text() != text:
                field.setText(text)
        if self.notes.toPlainText() != reporting.notes:
            self.notes.setPlainText(reporting.notes)
        names = [(key, Assessment(run.result).name(key)) for key in run.result.competitors]
        self.described.setEnabled(bool(names))
        self.described.offer([(None, tr("The recommended one")), *names])
        self.described.show_value(
            reporting.focus if reporting.focus in run.result.competitors else None
        )
        for name, choice in self.answers.items():
            choice.show_value(getattr(reporting.answers, name))

    def _write_notes(self) -> None:
        self._session.change_reporting(notes=self.notes.toPlainText())

    def _write(self) -> None:
        self._saver.length, self._saver.paper = self.length.value(), self.paper.value()
        if run := self._session.state.kept.run:
            answers = replace(
                run.reporting.answers,
                **{name: choice.value() for name, choice in self.answers.items()},
            )
            self._session.change_reporting(
                title=self.title.text(),
                author=self.author.text(),
                answers=answers,
                focus=self.described.value(),
            )
