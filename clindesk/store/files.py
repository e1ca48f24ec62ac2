"""Study files and model files. Whatever goes wrong is an `InputError`."""

import contextlib
import io
import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from clindesk.engine.applying.shared import SharedModel, check_shareable
from clindesk.store import archive, codec
from clindesk.store.atomic import LastCheck, replacing, write_atomically
from clindesk.store.migrations import migrated
from clindesk.store.soundness import check_model_study, check_shared, check_study
from clindesk.store.tags import VOCABULARY
from clindesk.study.applying import ModelStudy
from clindesk.study.study import Study
from clindesk.tables.readers.read import why_unreadable
from clindesk.text import InputError, mark

STUDY_SUFFIX = ".clindesk"
MODEL_SUFFIX = ".clindesk-model"

_STUDY, _MODEL, _MODEL_STUDY = "clindesk-study", "clindesk-model", "clindesk-model-study"
_KINDS: dict[str, tuple[type, Callable[[Any], None]]] = {
    _STUDY: (Study, check_study),
    _MODEL: (SharedModel, check_shared),
    _MODEL_STUDY: (ModelStudy, check_model_study),
}
_OTHER_KIND = {
    _STUDY: mark("“{name}” is a whole study, not a model alone. Open it as a study."),
    _MODEL: mark(
        "“{name}” is a model alone, with no table or results. Apply it to a table, or open the "
        "study that it came from."
    ),
    _MODEL_STUDY: mark(
        "“{name}” is someone else's model with a table, and has no runs. Open it in the window, or "
        "apply it to a table."
    ),
}


class _Misfit(Exception):
    """The file passes its checksums, and no check has found it at fault, yet using it raised."""


@dataclass(frozen=True)
class StudyFile:
    """Where a study is saved, and what that file held when it was last read or written."""

    path: Path
    fingerprint: str

    @classmethod
    def found_at(cls, path: Path) -> "StudyFile":
        """The study file at that path. Its fingerprint is empty if no study can be read there."""
        with contextlib.suppress(Exception):  # zipfile has several ways to fail
            if path.is_file():
                with zipfile.ZipFile(path) as opened:
                    return cls(path, archive.fingerprint(opened))
        return cls(path, "")

    def is_at(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) == Path(os.path.realpath(self.path))

    def has_changed(self) -> bool:
        """Whether saving would discard what another window or program has written there."""
        return os.access(self.path, os.F_OK) and StudyFile.found_at(self.path) != self


def save_study(
    study: Study | ModelStudy, path: Path, last_check: LastCheck = lambda: None
) -> StudyFile:
    """Writes the study, private to its owner, replacing the file whole or not at all."""
    with replacing(path, True, last_check) as file:
        if isinstance(study, ModelStudy):
            return StudyFile(path, _write(study.for_file(), _MODEL_STUDY, file, path.name))
        return StudyFile(path, _write(study, _STUDY, file, path.name))


def save_model(shared: SharedModel, path: Path) -> None:
    write_atomically(path, model_bytes(shared, path.name))


def model_bytes(shared: SharedModel, name: str) -> bytes:
    """The contents of a model file. `name` is for messages."""
    check_shareable(shared)
    file = io.BytesIO()
    _write(shared.anonymous, _MODEL, file, name)
    return file.getvalue()


def load_study(path: Path, additions: Path | None = None) -> Study:
    """The study in a file, continued by any `additions`, as crash recovery writes them."""
    return _load(path, (_STUDY,), additions)


def load_model(path: Path) -> SharedModel:
    """Raises `InputError` for anything but a model file."""
    return _load(path, (_MODEL,))


def load_either(path: Path) -> Study | ModelStudy | SharedModel:
    """A study or a model, by the file's content, whatever its suffix."""
    return _load(path, tuple(_KINDS))


def _write(root: object, kind: str, file: BinaryIO, name: str) -> str:
    records, arrays = codec.encode(root, VOCABULARY)
    # A value against its hint must fail now, not when the file is opened.
    codec.decode(type(root), records, arrays, VOCABULARY)
    try:
        return archive.write_archive(file, kind, records, arrays)
    except archive.Oversized:
        raise InputError(
            mark(
                "“{name}” was not saved: it would be larger than ClinDesk can open again "
                "({limit} MB, of which {text} MB of text). Start a study with fewer runs, rows "
                "or columns."
            ),
            name=name,
            **_limits(),
        ) from None


def _limits() -> dict[str, int]:
    return {"limit": archive.MAX_BYTES // 10**6, "text": archive.MAX_JSON_BYTES // 10**6}


def _load(path: Path, wanted: tuple[str, ...], additions: Path | None = None) -> Any:
    try:
        if path.exists() and not path.is_file():
            raise InputError(mark("“{name}” is not a file. Choose a saved study."), name=path.name)
        with path.open("rb") as file:
            if path.stat().st_size > archive.MAX_BYTES:
                raise archive.Oversized
            kind, root = _read(file, wanted, additions)
        if isinstance(root, ModelStudy):
            return root.from_file()
        if root is not None:
            return root.for_new_runs() if isinstance(root, Study) else root
        problem = _OTHER_KIND[kind]
    except OSError as error:
        problem = why_unreadable(error)
    except MemoryError:
        problem = mark("There is not enough memory to open “{name}”. Close other programs first.")
    except archive.Oversized:
        problem = mark(
            "“{name}” is too large: unpacked, ClinDesk opens at most {limit} MB, of which {text} "
            "MB of text. It was not saved by this version. Ask its author for a smaller study."
        )
    except codec.Unknown:
        problem = mark("“{name}” was saved by a newer version of ClinDesk. Update to open it.")
    except codec.Malformed:
        problem = mark(
            "“{name}” is damaged or incomplete, or is not a ClinDesk study or model. Copy it "
            "again from where it came, or open a backup."
        )
    except _Misfit:
        problem = mark(
            "“{name}” arrived whole, but ClinDesk failed to make sense of it. Unless another "
            "program has edited it, the fault is ClinDesk's own. Keep the file, and report this."
        )
    raise InputError(problem, name=path.name, **_limits())


def _read(file: BinaryIO, wanted: tuple[str, ...], additions: Path | None) -> tuple[str, Any]:
    """The file's kind and, if that is wanted, what it holds."""
    try:
        with zipfile.ZipFile(file) as opened:
            kind, version = archive.read_manifest(opened)
            cls, check = _KINDS[kind]
            if kind not in wanted:
                return kind, None
            records, arrays = archive.read_contents(opened)
        if additions:
            with zipfile.ZipFile(additions) as opened:
                more_records, more_arrays = archive.read_contents(opened)
            records, arrays = records + more_records, arrays + more_arrays
    except (archive.Oversized, codec.Malformed, MemoryError):
        raise
    except Exception as error:  # zip, zlib, JSON and numpy each have several ways to fail
        raise codec.Malformed(type(error).__name__) from error
    try:
        root = codec.decode(cls, migrated(records, arrays, version), arrays, VOCABULARY)
        check(root)
    except (codec.Malformed, MemoryError):
        raise
    except Exception as error:
        raise _Misfit from error
    return kind, root
