"""Sets every file that a window writes against what it showed, and what its user said."""

import csv
import io
import threading
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from pypdf import PdfReader

from clindesk.engine.results.assessment import Assessment
from clindesk.report.exports.results import prediction_rows
from clindesk.store.files import STUDY_SUFFIX, load_either, load_study
from clindesk.text import tr


def run_print(run):
    risks = (evaluation.risks.tobytes() for evaluation in run.result.evaluations.values())
    return hash(tuple(risks)), run.reporting.title


def study_print(study):
    table = study.table
    return table.name, len(table), repr(study.plan), tuple(map(run_print, study.runs))


def _is_only_mended(before, after):
    """Whether the change is a mend. That is no work of the user's: it is made again on opening."""
    plans = [study and study.plan for study in (before, after)]
    return all(plans) and before.runs == after.runs and plans[0].mended != plans[1].mended


@dataclass(frozen=True, eq=False)
class Consent:
    """The user's leave to replace a file once, whatever it holds."""

    path: Path


@dataclass
class Document:
    """One study, from its coming into a window until it leaves."""

    study: object = None  # as it last stood
    files: set = field(default_factory=set)  # that it came from, or that the user named for it
    safe: set = field(default_factory=set)  # its states that were read, written or given up
    read: set = field(default_factory=set)  # what it has found in its files, or put there
    consents: set = field(default_factory=set)  # that no write has used up


@dataclass(frozen=True)
class Wish:
    """What was on screen when a write was asked for."""

    document: Document
    study: object
    model_work: object  # someone else's model with its table, where there is no study
    displayed: object
    files: frozenset
    consents: frozenset  # a write is checked later, perhaps after others have been given


class Ledger:
    """While entered, it sees each file take its place in `folder`."""

    def __init__(self, folder):
        self.folder, self.counts = folder, Counter()
        self._documents, self._written, self._left = {}, [], []
        self._contents = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
        self._prints, self._thread, self._lock = {}, threading.local(), threading.Lock()

    def __enter__(self):
        self._replace = Path.replace
        Path.replace = lambda draft, target: self._on_rename(draft, Path(target))
        return self

    def __exit__(self, *_):
        Path.replace = self._replace

    def watch(self, session):
        start = session.filing.start

        def starting(request):
            document = self._documents[session]
            files, consents = frozenset(document.files), frozenset(document.consents)
            wish = Wish(
                document, session.study, session.model_work, session.displayed, files, consents
            )

            def work(job):
                self._thread.wish = wish
                return request.work(job)

            start(replace(request, work=work) if request.writes else request)

        def opened():
            self.leaves(session)
            document = self._documents[session] = Document(session.study, {session.path})
            if session.study and not session.unsaved:
                document.safe.add(study_print(session.study))
                document.read.add(study_print(session.study))

        def changed():
            document = self._documents[session]
            before, document.study = document.study, session.study
            if _is_only_mended(before, session.study) and study_print(before) in document.safe:
                document.safe.add(study_print(session.study))

        session.filing.start = starting
        session.opened.connect(opened)
        session.changed.connect(changed)
        opened()

    def named(self, session, path):
        self._documents[session].files.add(path)
        self._documents[session].consents.add(Consent(path))

    def press(self, session, button):
        """Answers a question, and notes what the user has agreed to lose."""
        if button.text() == tr("Don't save"):
            self._documents[session].safe.add(study_print(session.study))
        elif button.text() == tr("Replace"):
            document, question = self._documents[session], button.window().text()
            document.consents |= {
                Consent(path) for path in document.files if path and f"“{path.name}”" in question
            }
        button.click()

    def leaves(self, session):
        if document := self._documents.pop(session, None):
            self._left.append(document)

    def _on_rename(self, draft, target):
        if target.parent != self.folder:
            return self._replace(draft, target)
        with self._lock:
            content = draft.read_bytes()
            self._replace(draft, target)
            self._written.append((target, content, self._thread.wish))
        return target

    def check(self):
        while self._written:
            path, content, wish = self._written.pop(0)
            assert path in wish.files, f"nobody asked for {path.name}"
            assert not (path in self._contents and path.stem.startswith("table")), path.name
            if path.suffix == STUDY_SUFFIX:
                self._check_study(path, content, wish)
            elif path.name.startswith("risks"):
                self._check_predictions(content, wish.displayed)
            elif path.name.startswith("report"):
                self._check_report(content, wish.displayed)
            self._contents[path] = content
            self.counts[path.suffix] += 1
        while self._left:
            document = self._left.pop()
            assert not document.study or study_print(document.study) in document.safe, "work lost"

    def check_folder(self):
        """Once nothing is being written: no draft is left, and no file has changed otherwise."""
        self.check()
        found = {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
        assert found == self._contents

    def _check_study(self, path, content, wish):
        copy = self.folder / "checking" / path.name
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(content)
        if wish.study is None:
            saved, shown = load_either(copy).other, wish.model_work.other
            assert (len(saved.plain), repr(saved.matching)) == (
                len(shown.plain),
                repr(shown.matching),
            )
            return
        saved, shown = study_print(load_study(copy)), study_print(wish.study)
        assert saved[:3] == shown[:3]
        assert {risks for risks, _ in saved[3]} >= {risks for risks, _ in shown[3]}
        if wish.displayed and wish.displayed.result.is_compared:
            assert run_print(wish.displayed) in saved[3], "the run on screen is not in the file"
        document = wish.document
        consents = {each for each in wish.consents & document.consents if each.path == path}
        if path in self._prints and self._prints[path] not in document.read:
            assert consents, "another window's work was replaced unasked"
            self.counts["overruled"] += 1
        document.consents -= consents
        self._prints[path] = saved
        document.safe |= {saved, shown}
        document.read.add(saved)

    @staticmethod
    def _check_predictions(content, run):
        _, *lines = csv.reader(io.StringIO(content.decode("utf-8-sig")))
        _, rows = prediction_rows(Assessment(run.result, run.reporting))
        assert np.array_equal([float(line[-1]) for line in lines], [row[-1] for row in rows])

    @staticmethod
    def _check_report(content, run):
        text = PdfReader(io.BytesIO(content)).pages[0].extract_text()
        assessment = Assessment(run.result, run.reporting)
        assert run.reporting.title in text
        assert f"{assessment.estimate(assessment.quoted, 'auc').value:.2f}" in text
