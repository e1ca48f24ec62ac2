"""Keeping the window alive while another thread runs Python."""

import sys


def take_short_turns() -> None:
    """Shortens threads' turns: the window waits for one, 5 ms by default, after most Qt calls."""
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.0005))
