"""The zip that holds a study or a model: a manifest, the records and the arrays."""

import hashlib
import io
import json
import math
import zipfile
from typing import Any, BinaryIO, NoReturn

import numpy as np
from numpy.lib import format as npy

from clindesk import __version__
from clindesk.store.codec import ARRAY_KINDS, Malformed, Unknown

FORMAT_VERSION = 3
MAX_BYTES = 2_000_000_000  # once unpacked
MAX_JSON_BYTES = 500_000_000  # text takes several times its size in memory

_MANIFEST, _RECORDS = "manifest.json", "objects.json"
_MAX_MANIFEST_BYTES = 10_000
_CHUNK = 1 << 22


class Oversized(ValueError):
    pass


def write_archive(file: BinaryIO, kind: str, records: list[Any], arrays: list[np.ndarray]) -> str:
    """Writes the records and arrays as a zip, and returns its fingerprint."""
    # One call for each record, so that other threads get their turn in between.
    lines = ",\n".join([json.dumps(record, allow_nan=False) for record in records])
    manifest = {"format": kind, "version": FORMAT_VERSION, "written_by": __version__}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in ((_MANIFEST, json.dumps(manifest)), (_RECORDS, f"[\n{lines}\n]\n")):
            with archive.open(name, "w", force_zip64=len(text) > MAX_JSON_BYTES) as member:
                member.write(text.encode())
        for number, array in enumerate(arrays):
            if array.nbytes > MAX_BYTES:
                raise Oversized
            with archive.open(_array_name(number), "w") as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)
        _check_size(archive)  # never write what could not be opened again
        return fingerprint(archive)


def fingerprint(archive: zipfile.ZipFile) -> str:
    """A digest that differs whenever the contents do, from only the zip's list of checksums."""
    members = [(each.filename, each.file_size, each.CRC) for each in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest()[:16]


def read_manifest(archive: zipfile.ZipFile) -> tuple[Any, int]:
    """The file's kind and format version, once that version and its size are in reach."""
    if archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise Malformed("manifest")
    manifest = _json(archive, _MANIFEST)
    if type(manifest["version"]) is not int or manifest["version"] < 1:
        raise Malformed("version")
    if manifest["version"] > FORMAT_VERSION:
        raise Unknown("version")
    _check_size(archive)
    return manifest["format"], manifest["version"]


def read_contents(archive: zipfile.ZipFile) -> tuple[Any, list[np.ndarray]]:
    count = sum(name.endswith(".npy") for name in archive.namelist())
    return _json(archive, _RECORDS), [_array(archive, number) for number in range(count)]


def _array_name(number: int) -> str:
    return f"arrays/{number}.npy"


def _check_size(archive: zipfile.ZipFile) -> None:
    total = sum(member.file_size for member in archive.infolist())
    if total > MAX_BYTES or archive.getinfo(_RECORDS).file_size > MAX_JSON_BYTES:
        raise Oversized


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytearray:
    """A member's bytes, read in pieces, so that no more is unpacked than the size checked."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Malformed("compression")
    content = bytearray()
    with archive.open(member) as file:
        while piece := file.read(_CHUNK):
            content += piece
    return content


def _json(archive: zipfile.ZipFile, name: str) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise Malformed(constant)

    # Calling back into Python for each object lets other threads run during a long parse.
    text = _unpacked(archive, name)
    return json.loads(text, object_hook=lambda pairs: pairs, parse_constant=refuse)


def _array(archive: zipfile.ZipFile, number: int) -> np.ndarray:
    content = _unpacked(archive, _array_name(number))
    header = io.BytesIO(content[:4096])
    if npy.read_magic(header) != (1, 0):
        raise Malformed("array version")
    shape, fortran, dtype = npy.read_array_header_1_0(header)
    size = math.prod(shape) * dtype.itemsize
    if dtype.kind not in ARRAY_KINDS or size != len(content) - header.tell():
        raise Malformed("array header")
    array = np.frombuffer(content, dtype, offset=header.tell())
    return array.reshape(shape, order="F" if fortran else "C")
