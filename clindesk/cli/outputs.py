"""The files that a command writes: checked before the work, and written each for itself."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from clindesk.engine.applying.shared import SharedModel
from clindesk.report.applying.model_card import disclosures
from clindesk.report.bedside.calculator import calculator_bytes
from clindesk.report.bedside.ward_card import card_report
from clindesk.report.blocks import Report
from clindesk.store.atomic import check_writable, write_atomically
from clindesk.store.files import StudyFile, save_model
from clindesk.study.source import check_not_source
from clindesk.study.study import Study
from clindesk.tables.export import csv_bytes, xlsx_bytes
from clindesk.text import InputError, mark, tr

_OUTPUTS = ("save", "predictions", "pdf", "docx", "calculator", "card", "recalibrate")


def check_outputs(options: Namespace, study: Study | None = None) -> None:
    """Refuses outputs that would overwrite an input, each other, or a saved `study`'s table."""
    given = vars(options)
    if given.get("save"):  # what is saved there from the first check on must not be lost
        given.setdefault("replaces", StudyFile.found_at(options.save))
    if given.get("calculator") and options.calculator.suffix.lower() != ".xlsx":
        raise InputError(mark("--calculator writes a workbook. End its name in .xlsx."))
    taken: list[Path] = [given[name].resolve() for name in ("table", "study") if name in given]
    for output, path in ((name, given[name]) for name in _OUTPUTS if given.get(name)):
        check_writable(path)
        # An updated study keeps its earlier runs, so it may take its own file's place.
        in_place = output == "save" and "study" in given and path.resolve() == taken[-1]
        if path.resolve() in taken and not in_place:
            raise InputError(
                mark(
                    "“{name}” is already an input or output of this command. Choose another name."
                ),
                name=path.name,
            )
        check_not_source(path, study)
        taken.append(path.resolve())


def wants_workbook(options: Namespace) -> bool:
    return bool(options.predictions and options.predictions.suffix.lower() == ".xlsx")


def write_outputs(
    options: Namespace,
    predictions: Callable[[], Any],
    report: Callable[[], Report],
    model: Callable[[], SharedModel],
    study: Study | None = None,
) -> bool:
    """Whether all were written. One that fails is reported, and does not stop the others."""

    def write(output: str, path: Path) -> None:
        if output == "save" and study:
            from clindesk.ui.files.locking import save_in_turn

            save_in_turn(study, options.replaces)
        elif output == "predictions" and wants_workbook(options):
            write_atomically(path, xlsx_bytes({tr("Predictions"): predictions()}))
        elif output == "predictions":
            write_atomically(path, csv_bytes(*predictions()))
        elif output in ("calculator", "recalibrate"):
            shared = model()
            if output == "calculator":
                write_atomically(path, calculator_bytes(shared))
            else:
                save_model(shared, path)
            for caution in disclosures(shared):
                print(f"{path.name}: {caution.text}", file=sys.stderr)
        else:
            from clindesk.render.outputs.documents import as_pdf, as_word

            document = card_report(model()) if output == "card" else report()
            made = (as_word if output == "docx" else as_pdf)(document, options.paper)
            write_atomically(path, made.content)
            if made.warning:
                print(f"{path.name}: {made.warning}", file=sys.stderr)

    written = True
    for output in _OUTPUTS:
        try:
            if path := vars(options).get(output):
                write(output, path)
        except InputError as error:
            print(f"clindesk: {error}", file=sys.stderr)
            written = False
    return written
