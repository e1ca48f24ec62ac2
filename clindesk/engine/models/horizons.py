"""One fit's risks by several horizons.

Such a fit has `whole_baseline`, up to the last of its `horizons`, and the `spans` that each takes.
"""

from clindesk.engine.models.classifier import Arrays

_NAMES = ("horizons", "spans", "whole_baseline")


def horizons_of(arrays: Arrays) -> tuple[float, ...]:
    """The fit's horizons, rising; none if it has just one."""
    return tuple(arrays["horizons"].tolist()) if "horizons" in arrays else ()


def at_horizon(arrays: Arrays, horizon: float) -> Arrays:
    """The same fit, scoring by that one of its horizons."""
    if not (horizons := horizons_of(arrays)):
        return arrays
    rises = arrays["whole_baseline"][:, : arrays["spans"][horizons.index(horizon)]]
    return {**arrays, "baseline": rises if len(rises) > 1 else rises.sum(axis=1, keepdims=True)}


def one_horizon(arrays: Arrays) -> Arrays:
    """The same fit, without its other horizons."""
    return {name: each for name, each in arrays.items() if name not in _NAMES}
