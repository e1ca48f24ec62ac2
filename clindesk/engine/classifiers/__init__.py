"""The classifiers on offer: each module here that defines one adds it to `CLASSIFIERS`."""

import importlib
import inspect
import pkgutil

from clindesk.engine.classifiers.base import Classifier


def _discover() -> dict[str, Classifier]:
    modules = [
        importlib.import_module(f"{__name__}.{found.name}")
        for found in pkgutil.iter_modules(__path__)
    ]
    classifiers = [
        member()
        for module in modules
        for _, member in inspect.getmembers(module, inspect.isclass)
        if issubclass(member, Classifier) and not inspect.isabstract(member)
    ]
    return {each.key: each for each in sorted(classifiers, key=lambda each: each.rank)}


CLASSIFIERS = _discover()
