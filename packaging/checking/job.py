"""The steps of the bundle check, in the order in which a user would take them."""

import json
import math
import re
import subprocess
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bundling.tools import DIST, files_in
from checking import sandbox, screen
from checking.sandbox import FOLDER, HOME, Failure, bundled_pythons, expect, wait_for
from checking.system import SILENT, Command, System, built, output_of
from checking.table import ROWS, write_follow_up, write_table

TOOLS = {"pdftotext": "poppler-utils", "ps": "procps"}
TOLERANCE = 1e-6
_COMPARE = (
    *("compare", "pazienti.csv", "--outcome", "relapse", "--folds", "5", "--repeats", "1"),
    *("--models", "logistic,svm-linear,svm-rbf,tree,forest,mlp,perceptron,boosting"),
    *("--permutations", "9", "--seed", "1", "--jobs", "2", "--language", "en", "--json"),
)
_PROGNOSIS = (
    *("compare", "follow-up.csv", "--outcome", "status", "--positive", "relapse"),
    *("--time", "months", "--horizon", "24", "--models", "cox,forest", "--regression"),
    *("--folds", "5", "--repeats", "1", "--jobs", "2", "--language", "en", "--json"),
)


class Job:
    """One system's steps. Each is described by its docstring."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.documents = system.documents
        self.documents.mkdir()
        write_table(self.documents / "pazienti.csv")
        write_follow_up(self.documents / "follow-up.csv")
        self.own_files = [Path("studio più recente.clindesk"), system.package / "notes.txt"]
        self.portable = Path()
        self.results: dict = {}

    def steps(self) -> list[Callable[[], None]]:
        return [
            *(self.unpack, self.self_test_portable, self.upgrade, self.compare, self.report),
            *(self.prognosis, self.use_window, self.reopen, self.uninstall),
        ]

    def unpack(self) -> None:
        """unpack into a read-only folder; checksums and licences"""
        folder = HOME / f"Unità USB {self.system.name}"
        folder.mkdir()
        self.portable = self.system.unpack(folder)
        sandbox.make_read_only(folder)
        _verify_checksums(self.portable)
        expect((self.portable / "licences/Qt/LGPL-3.txt").exists(), "Qt's licence is missing")

    def self_test_portable(self) -> None:
        """self-test from the read-only folder"""
        self._clindesk("self-test", bundle=self.portable)

    def upgrade(self) -> None:
        """install, then upgrade in place"""
        installed, retired = self.system.installed, self.system.package / "retired/module.py"
        self.system.install_earlier_version([retired])
        expect((installed / retired).exists(), "the earlier version was not installed")
        for name in self.own_files:
            (installed / name).write_text("the user's")
        output_of(*self.system.installer(self.portable))
        expect(not (installed / retired.parent).exists(), "an earlier version's module is left")
        _verify_checksums(installed)
        items = self.system.desktop_items()
        expect(all(items.values()), f"not all on the desktop: {items}")

    def compare(self) -> None:
        """compare with worker processes, and save"""
        self.results = json.loads(self._clindesk(*_COMPARE, "--save", "studio è.clindesk"))
        expect(self.results["rows"] == ROWS, "rows were lost")
        expect("età" in self.results["predictors"], "an accent was lost")
        aucs = [model["metrics"]["auc"]["estimate"] for model in self.results["models"].values()]
        expect(len(aucs) == 8 and min(aucs) > 0.6, f"a classifier failed: {aucs}")
        _expect_no_process()

    def report(self) -> None:
        """report from the saved study, with a PDF in Italian"""
        study = ("report", "studio è.clindesk")
        again = json.loads(self._clindesk(*study, "--language", "en", "--json"))
        expect(again == self.results, "the saved study gives other results")
        self._clindesk(*study, "--language", "it", "--pdf", "relazione è.pdf")
        _expect_in_pdf(self.documents / "relazione è.pdf", "sensibilità", self.results, ",")

    def prognosis(self) -> None:
        """a time-to-event study, with a Word file and a calculator"""
        word, calculator = self.documents / "prognosi è.docx", self.documents / "rischio è.xlsx"
        outputs = ("--focus", "cox", "--docx", word.name, "--calculator", calculator.name)
        found = self.results["prognosis"] = json.loads(self._clindesk(*_PROGNOSIS, *outputs))
        concordance = found["models"]["cox"]["metrics"]["c_index"]["estimate"]
        expect(concordance > 0.7, f"Cox regression failed: a C index of {concordance}")
        with zipfile.ZipFile(word) as parts:
            expect(b"Hazard ratios" in parts.read("word/document.xml"), "Word lacks the ratios")
            expect(any("/media/" in name for name in parts.namelist()), "Word lacks the figures")
        with zipfile.ZipFile(calculator) as parts:
            expect(b"<f>" in parts.read("xl/worksheets/sheet1.xml"), "the calculator is not live")

    def use_window(self) -> None:
        """the window, by keyboard, from a table to a PDF and a study"""
        table = self.documents / "pazienti.csv"
        # Outside the home folder, because xdotool loses accents as it types.
        pdf, study = (FOLDER / f"{self.system.name} window.{end}" for end in ("pdf", "clindesk"))
        with self._window(self.system.window(table), table) as window:
            screen.press("ctrl+r")
            screen.confirm(window)
            wait_for("worker processes", lambda: len(bundled_pythons()) > 1, seconds=60)
            screen.save_as(window, "ctrl+p", self.system.spell(pdf), pdf)
            screen.save_as(window, "ctrl+s", self.system.spell(study), study)
            upgrade = subprocess.run(self.system.installer(self.portable), capture_output=True)
            expect(upgrade.returncode == 2, "the installer did not refuse while the window is open")
        results = json.loads(self._clindesk("report", self.system.spell(study), "--json"))
        _expect_in_pdf(pdf, "sensitivity", results, ".")

    def reopen(self) -> None:
        """open the study by its file type"""
        study = self.documents / "studio è.clindesk"
        with self._window(self.system.double_click(study), study):
            pass

    def uninstall(self) -> None:
        """uninstall, leaving the user's files"""
        self.system.uninstall()
        left = files_in(self.system.installed)
        expect(left == sorted(self.own_files), f"the folder now holds {left[:10]}")
        items = self.system.desktop_items()
        expect(not any(items.values()), f"still on the desktop: {items}")

    def _clindesk(self, *arguments: str, bundle: Path | None = None) -> str:
        command = self.system.console(bundle or self.system.installed)
        return output_of(*command, *arguments, cwd=self.documents)

    @contextmanager
    def _window(self, command: Command, file: Path) -> Iterator[str]:
        process = subprocess.Popen(command, cwd=self.documents, **SILENT)
        try:
            yield screen.wait_for_window(process, file)
            screen.photograph(FOLDER / f"{self.system.name} {file.stem}.png")
            screen.press("ctrl+q")
            expect(process.wait(60) == 0, f"the window ended with status {process.returncode}")
            _expect_no_process()
        except BaseException:
            screen.photograph(FOLDER / f"{self.system.name} {file.stem} failed.png")
            sandbox.end_bundled_pythons()
            raise


def check(systems: list[System]) -> int:
    """Take every step, even after a failure, and return the exit status."""
    jobs = [Job(system) for system in systems]
    passed = [_attempt("checksums of dist/", lambda: _verify_checksums(DIST))]
    for job in jobs:
        passed += [_attempt(f"{job.system.name}: {step.__doc__}", step) for step in job.steps()]
        if job.system.name == "windows":
            passed.append(_attempt("windows: sizes", lambda job=job: _expect_small(job.portable)))
    if len(jobs) == 2:
        passed.append(_attempt("the same numbers on both", lambda: _expect_same(*jobs)))
    print(f"{sum(passed)} passed, {passed.count(False)} failed")
    return int(not all(passed))


def _attempt(name: str, step: Callable[[], None]) -> bool:
    start, complaint = time.monotonic(), ""
    try:
        step()
    except (Failure, OSError, ValueError, subprocess.SubprocessError) as error:
        complaint = f"\n{type(error).__name__}: {error}"
    seconds = time.monotonic() - start
    print(f"{'FAILED' if complaint else 'ok':6} {seconds:4.0f} s  {name}{complaint}", flush=True)
    return not complaint


def _verify_checksums(folder: Path) -> None:
    output_of("sha256sum", "--check", "--quiet", "SHA256SUMS", cwd=folder)


def _expect_no_process() -> None:
    wait_for("the program's processes to end", lambda: not bundled_pythons(), seconds=20)


def _expect_in_pdf(pdf: Path, word: str, results: dict, decimal_mark: str) -> None:
    text = output_of("pdftotext", pdf, "-").lower()
    auc = results["recommendation"]["expected"]["estimate"]
    printed = {f"{auc:.{decimals}f}".replace(".", decimal_mark) for decimals in (2, 3)}
    expect(word in text, f"{pdf.name} lacks the word {word}")
    expect(printed & set(re.findall(r"\d[.,]\d+", text)), f"{pdf.name} lacks the AUC {auc}")


def _expect_small(portable: Path) -> None:
    for ending in ("windows-setup.exe", "windows-portable.zip"):
        expect(built(ending).stat().st_size < 200e6, f"{ending} is over 200 MB")
    size = sum((portable / name).stat().st_size for name in files_in(portable))
    expect(size < 500e6, f"{size / 1e6:.0f} MB installed")


def _expect_same(first: Job, second: Job) -> None:
    ours, theirs = dict(_leaves(first.results)), dict(_leaves(second.results))
    expect(ours and ours.keys() == theirs.keys(), "the results are missing or differ in shape")
    different = [
        f"{key}: {ours[key]} and {theirs[key]}"
        for key in ours
        if not _close(ours[key], theirs[key])
    ]
    expect(not different, f"{len(different)} of {len(ours)} values differ: {different[:20]}")


def _close(first: object, second: object) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return first == second


def _leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(part, f"{path}/{key}")
    else:
        yield path, value
