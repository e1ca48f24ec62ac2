"""How often the test for a bend names a measurement. The figures are in bends.md."""

import numpy as np

from clindesk.engine.checks.bends import bent_predictors
from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.run import set_up
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.engine.spec.search import fixed_settings
from clindesk.tables.build import build_table
from clindesk.tables.export import csv_bytes
from clindesk.tables.readers.read import sheet_from_text

TABLES = 300
TRUTHS = {
    "straight": lambda x: x[:, 0] + x[:, 1],
    "interaction": lambda x: x[:, 1] + x[:, 0] * x[:, 2],
    "U in the first": lambda x: x[:, 1] + 0.7 * (x[:, 0] ** 2 - 1),
}


def named(truth: str, patients: int, visits: int, seed: int) -> list[int]:
    random = np.random.default_rng(seed)
    x = random.normal(size=(patients, 6))
    ill = TRUTHS[truth](x) - 0.5 > random.logistic(size=patients)
    each = np.repeat(np.arange(patients), visits)
    seen = x[each] + 0.1 * random.normal(size=(len(each), 6))
    rows = ([f"P{at}", *row, int(ill[at])] for at, row in zip(each, seen.round(4), strict=True))
    text = csv_bytes(["patient", *"abcdef", "outcome"], rows).decode()
    table = build_table(sheet_from_text(text, "table.csv"))
    roles = propose_roles(table, "outcome", "patient")
    fitter = set_up(
        table, Plan(roles, (ClassifierSpec("logistic", {"C": 1.0, "shapes": "straight"}),))
    )
    whole, settings = fitter.splits.whole(), fixed_settings(fitter.plan, "logistic")
    model, _ = fitter.fit("logistic", settings, whole.train, whole.test)
    return bent_predictors(model, fitter.dataset)


if __name__ == "__main__":
    for truth in TRUTHS:
        for patients, visits in ((150, 1), (400, 1), (150, 4)):
            found = [named(truth, patients, visits, seed) for seed in range(TABLES)]
            bent = {0} if truth.startswith("U") else set()
            right = np.mean([bool(bent & set(each)) for each in found])
            wrong = np.mean([bool(set(each) - bent) for each in found])
            print(f"| {truth} | {patients} × {visits} | {right:.0%} | {wrong:.0%} |")
