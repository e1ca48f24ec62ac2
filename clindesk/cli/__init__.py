"""The `clindesk` command. `main` is the one function that other programs may call."""

import io
import json
import os
import sys
from pathlib import Path

from clindesk.jobs.capacity import is_out_of_memory
from clindesk.jobs.job import out_of_memory
from clindesk.text import InputError, mark, set_language

__all__ = ["main"]


def main() -> int:
    """Reads `sys.argv` and returns the exit status. Workers stay warm between calls."""
    from clindesk.cli.arguments import parse

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    set_language("en")
    try:
        options = parse(sys.argv[1:])
        if options.command is None:
            return _window(options.file, options.language)
        set_language(options.language or "en")
        from clindesk.cli.commands import COMMANDS
        from clindesk.findings.questions import Unanswered

        try:
            return COMMANDS[options.command](options)
        except Unanswered as stop:
            if options.json:
                print(json.dumps(stop.json(), indent=2))
            raise
    except InputError as error:
        print(f"clindesk: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (MemoryError, OSError) as error:
        if not is_out_of_memory(error):
            raise
        print(f"clindesk: {out_of_memory()}", file=sys.stderr)
        return 2


def _window(path: Path | None, language: str | None) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise InputError(
            mark("There is no display for the window. For the commands that need none, see --help.")
        )
    from clindesk.ui.starting import start_window

    return start_window(path, language)
