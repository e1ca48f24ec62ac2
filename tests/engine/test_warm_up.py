"""What the workers get ready while the user is choosing a file."""

import subprocess
import sys

SCRIPT = """
import sys
from numba.core.dispatcher import Dispatcher
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.models.registry import CLASSIFIERS
from tests.engine.models.conftest import _make

def kernels():
    modules = [module for name, module in sys.modules.items() if name.startswith("clindesk")]
    found = (each for module in modules for each in vars(module).values())
    return sum(len(each.signatures) for each in found if isinstance(each, Dispatcher))

assert warm_up(1) > 0
assert "sklearn" not in sys.modules
ready = kernels()
for classes, weighted in ((2, False), (3, True)):
    training, x = _make(classes=classes, weighted=weighted, vectors=2)
    for each in CLASSIFIERS.values():
        if each.fast_path and not each.traits.learns_from_times:
            each.score(each.fit(training, each.defaults()), x)
            each.score_many(training, [each.defaults()], x)
assert kernels() == ready > 0
"""


def test_no_run_compiles_anything_more(pytestconfig):
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, cwd=pytestconfig.rootpath)
