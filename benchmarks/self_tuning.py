"""The calibration slope of the regressions that tune themselves, and their risks' intervals.

Run: python -m benchmarks.self_tuning [--tables N] [--only TEXT]
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.risk_limits import risk_limits
from clindesk.engine.metrics import calibration
from clindesk.engine.run import set_up
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.engine.spec.search import candidates
from clindesk.tables.table import Column, Table

NEW_PATIENTS, HORIZON, HAZARD = 1_000, 5.0, 0.06
WEIGHTS = np.array([0.7, 0.5, 0.4, 0.3, 0.2, 0.1])  # any other predictors have none
NODES, SHARES = np.polynomial.hermite_e.hermegauss(21)


@dataclass(frozen=True)
class Truth:
    """Correlated measurements, of which the first is seen skewed and the second as yes or no."""

    name: str
    patients: int = 300
    predictors: int = 12
    bend: float = 0.0
    classes: int = 2
    visits: int = 1
    drift: float = 0.0  # the share of a predictor's variance that is a visit's own
    frailty: float = 0.0  # the spread of a patient's own log-odds; 0 gives one outcome a patient
    timed: bool = False
    competing: float = 0.0  # its hazard
    key: str = "logistic"

    def hidden(self, random: np.random.Generator, patients: int, visits: int) -> np.ndarray:
        def normal(rows: int) -> np.ndarray:
            own = random.normal(size=(rows, self.predictors))
            return 0.9 * own + np.sqrt(0.19) * random.normal(size=(rows, 1))

        usual = normal(patients).repeat(visits, axis=0)
        x = np.sqrt(1 - self.drift) * usual + np.sqrt(self.drift) * normal(len(usual))
        x[:, 1] = x[:, 1] > 0
        return x

    def score(self, x: np.ndarray) -> np.ndarray:
        return x[:, : len(WEIGHTS)] @ WEIGHTS + self.bend * (x[:, 2] ** 2 - 1)

    def risks(self, x: np.ndarray) -> np.ndarray:
        """Rows × classes."""
        score = self.score(x)
        if self.classes == 3:
            return softmax([0 * score, score - 0.7, 0.8 * x[:, 5] - 0.5 * x[:, 0] - 0.5], axis=0).T
        if self.timed:
            own, other = HAZARD * np.exp(score), self.competing * np.exp(0.6 * x[:, 5])
            risk = own / (own + other) * -np.expm1(-HORIZON * (own + other))
        else:
            risk = expit(score[:, None] - 1.2 + self.frailty * NODES) @ SHARES / SHARES.sum()
        return np.column_stack([1 - risk, risk])

    def ends(self, random: np.random.Generator, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's class or status, and its time."""
        if self.timed:
            hazards = [0.1, HAZARD * np.exp(self.score(x)), self.competing * np.exp(0.6 * x[:, 5])]
            times = np.array([random.exponential(size=len(x)) / (one + 1e-12) for one in hazards])
            return times.argmin(axis=0), times.min(axis=0)
        if self.frailty:
            own = self.frailty * random.normal(size=self.patients).repeat(self.visits)
            return random.random(len(x)) < expit(self.score(x) - 1.2 + own), np.zeros(len(x))
        luck = random.random((self.patients, 1)).repeat(self.visits, axis=0)
        return (luck > self.risks(x).cumsum(axis=1)).sum(axis=1), np.zeros(len(x))

    def fitted(self, random: np.random.Generator) -> Model:
        x = self.hidden(random, self.patients, self.visits)
        ends, times = self.ends(random, x)
        columns = [Column(f"x{at}", "number", values) for at, values in enumerate(seen(x).T)]
        roles = Roles(
            "end",
            "b",
            tuple(column.name for column in columns),
            "patient" if self.visits > 1 else None,
            timing=Timing("time", HORIZON, ("c",) * (self.competing > 0)) if self.timed else None,
        )
        columns += [
            Column("end", "category", ends.astype(float), tuple("abc"[: ends.max() + 1])),
            Column("time", "number", times),
            Column("patient", "number", np.arange(len(x)) // self.visits * 1.0),
        ]
        rows = np.arange(1, len(x) + 1)
        table = Table("simulated", tuple(columns), rows, rows, len(x))
        fitter = set_up(table, Plan(roles, (ClassifierSpec(self.key),)))
        whole, (settings,) = fitter.splits.whole(), candidates(fitter.plan, self.key)
        return fitter.fit(self.key, settings, whole.train, whole.test)[0]

    def judged(self, seed: int) -> tuple[float, float, float, float]:
        """On new patients: the slope, the intervals' coverage and width, and the risks' bias."""
        random = np.random.default_rng(seed)
        model, x = self.fitted(random), self.hidden(random, NEW_PATIENTS, 1)
        true, risks, limits = self.risks(x), model.risks(seen(x)), risk_limits(model, seen(x))
        assert limits is not None
        # Each patient is both a case and a control, weighted by the true risk.
        is_case = np.arange(2 * len(x)) < len(x)
        slopes = [
            calibration.slope(is_case, np.tile(own, 2), np.append(truth, 1 - truth)).value
            for own, truth in zip(risks.T[1:], true.T[1:], strict=True)
        ]
        held = (limits[..., 0] <= true) & (true <= limits[..., 1])
        bias = float((risks - true)[:, 1].mean())
        return float(np.mean(slopes)), float(held.mean()), float(np.diff(limits).mean()), bias


def seen(x: np.ndarray) -> np.ndarray:
    return np.column_stack([np.exp(x[:, 0]), x[:, 1:]])


TRUTHS = (
    Truth("Yes or no"),
    Truth("… 100 patients", patients=100),
    Truth("… 3,000 patients", patients=3_000),
    Truth("… with a U-shape", bend=0.5),
    Truth("… 100 predictors", predictors=100),
    Truth("Three classes", classes=3),
    Truth("Five copies of each row", patients=200, visits=5),
    Truth("Five visits, one outcome", patients=200, visits=5, drift=0.1),
    Truth("Five visits, each with an outcome", patients=120, visits=5, drift=0.5, frailty=1.5),
    Truth("Logistic with censoring weights", timed=True),
    Truth("Cox", timed=True, key="cox"),
    Truth("Cox with competing events", timed=True, competing=0.05, key="cox"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="for each line")
    parser.add_argument("--only", default="", help="the lines whose name holds this")
    options = parser.parse_args()
    print("| Truth | Patients | Median slope | Within 0.67–1.5 | Coverage | Width | Bias |")
    for truth in (each for each in TRUTHS if options.only in each.name):
        slopes, held, width, bias = np.transpose(
            [truth.judged(seed) for seed in range(options.tables)]
        )
        within = np.mean((slopes >= 0.67) & (slopes <= 1.5))
        print(
            f"| {truth.name} | {truth.patients:,} | {np.median(slopes):.2f} | {within:.0%} "
            f"| {held.mean():.1%} | {width.mean():.2f} | {bias.mean():+.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
