"""Keeps compiled kernels between starts. Whatever is wrong with it costs only a compilation.

numba's own cache fails on a damaged file or a full disk, and can crash on damaged machine code.
"""

import contextlib
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from clindesk import __version__

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """One for each release, so that two can be used side by side."""
    usual = Path(user_cache_dir("ClinDesk", appauthor=False, opinion=False), "compiled")
    return Path(os.environ.get("NUMBA_CACHE_DIR") or usual, __version__)


class KernelCache(NullCache):
    """What numba's dispatcher asks before and after compiling: a checksummed file a signature."""

    def __init__(self, function: Callable[..., Any], *sources: Path) -> None:
        """`sources` are the files, besides the function's own, that shape its code."""
        self._name = function.__qualname__
        files = (Path(function.__code__.co_filename), *sources)
        # Read now: by the first call, the files may no longer be those that were imported.
        self._source_digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
        self._module = function.__module__

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        context.refresh()
        try:
            stored = self._path(signature, context).read_bytes()
        except OSError:
            return None
        checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(code).digest():
            return None
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: CompileResult) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        code = dumps(compiled._reduce())
        path = self._path(signature, compiled.target_context)
        draft = path.with_suffix(f".{os.getpid()}.part")
        with contextlib.suppress(OSError):
            try:
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                draft.write_bytes(hashlib.sha256(code).digest() + code)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, signature: Any, context: Any) -> Path:
        tools = (sys.version, numba.__version__, np.__version__, context.codegen().magic_tuple())
        key = f"{self._module} {self._source_digest} {signature} {tools}"
        return cache_folder() / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"
