"""Keeping the window alive while another thread runs Python."""

import sys


def take_short_turns() -> None:
    """The window waits for the interpreter after most calls into Qt: by default, 5 ms each."""
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.0005))
