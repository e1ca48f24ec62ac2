"""How good and how quick the model that the defaults hand over is, on twelve real cohorts.

Run: python -m benchmarks.cohorts [accuracy] [regression] [catboost] [release] [--only TEXT]

CLINDESK_DATA holds `cohorts/`. The part `catboost` needs that package, and `release` needs
CLINDESK_RELEASE, a checkout of the release to compare with that has a `.venv` of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import gmean
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.speed_clock import timed
from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.fitting.model import Model
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import Plan, default_classifiers
from clindesk.engine.spec.search import candidates
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.study.sizing import suited
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text
from clindesk.tables.table import Table

FOLDER = Path(os.environ.get("CLINDESK_DATA", ""), "cohorts")
WIDE = 100  # predictors


def _table(frame: pd.DataFrame) -> Table:
    return build_table(sheet_from_text(frame.to_csv(index=False), "draw.csv"))


@dataclass(frozen=True, eq=False)
class Draw:
    cohort: str
    name: str
    frame: pd.DataFrame  # of the whole cohort, as text
    parts: np.ndarray  # rows: L to learn from, T to test on

    @cached_property
    def plan(self) -> Plan:
        """The plan that the window and the command line propose for the rows to learn from."""
        roles = Roles("y", "yes", tuple(self.frame.columns.drop("y")))
        learnt = self.frame[self.parts == "L"]
        return suited(_table(learnt), Plan(roles, default_classifiers()))

    def table(self, part: str) -> Table:
        """Every row, so that categories agree, with an outcome only in that part."""
        return _table(self.frame.assign(y=self.frame.y.where(self.parts == part, "")))

    def fitting(self) -> Callable[[], Model]:
        """One whole fit of the regression, from its terms to the draws for its intervals."""
        fitter = set_up(self.table("L"), self.plan)
        settings, whole = candidates(fitter.plan, "logistic")[0], fitter.splits.whole()
        fresh = fitter.dataset, fitter.plan, fitter.splits
        return lambda: type(fitter)(*fresh).fit("logistic", settings, whole.train, whole.test)[0]

    def judge(self, model: Model) -> dict[str, object]:
        new = build_dataset(self.table("T"), self.plan.roles)
        y, risks = new.target.is_case, model.risks(new.x)[:, 1]
        odds = logit(risks.clip(1e-6, 1 - 1e-6))[:, None]
        return {
            "table": self.cohort,
            "draw": self.name,
            "regression": model.key == "logistic",
            "auc": roc_auc_score(y, risks),
            "slope": LogisticRegression(C=1e9).fit(odds, y).coef_.item(),
            "brier": 1 - np.mean((y - risks) ** 2) / y.var(),
        }


def draws(only: str, first: bool = False) -> Iterator[Draw]:
    """With `first`, just one of each cohort's."""
    for path in sorted(FOLDER.glob("*.csv")):
        if only in path.stem:
            frame = pd.read_csv(path, dtype=str, keep_default_na=False)
            parts = pd.read_csv(FOLDER / "draws" / path.name)
            for name in parts.columns[: 1 if first else None]:
                yield Draw(path.stem, name, frame, parts[name].to_numpy())


def show(judged: list[dict[str, object]]) -> None:
    found = pd.DataFrame(judged).merge(pd.read_csv(FOLDER / "draws/auc.csv"))
    found["calibrated"], found["worse"] = found.slope.between(0.67, 1.5), found.brier < 0
    figures = found.drop(columns="draw")
    print(figures.groupby("table").mean().round(3).to_string())
    print(f"{len(found)} draws\n{figures.drop(columns='table').mean().round(4).to_string()}")


def accuracy(only: str) -> None:
    """The rule's pick, after the default comparison."""
    pool, judged = Pool(1), []
    for draw in draws(only):
        result = run(draw.table("L"), draw.plan, Job(pool))
        judged.append(draw.judge(result.evaluations[result.pick].final))
    pool.close()
    show(judged)


def regression(only: str) -> None:
    """The regression, whatever the rule would pick."""
    show([draw.judge(draw.fitting()()) for draw in draws(only)])


def show_ratios(times: dict[Draw, tuple[float, float]]) -> None:
    for draw, (own, other) in times.items():
        print(f"{draw.cohort} {draw.name} | {own:.4f} | {other:.4f} | {own / other:.4f}")
    for name, least, most in (("all", 0, np.inf), ("narrow", 0, WIDE), ("wide", WIDE, np.inf)):
        among = (pair for draw, pair in times.items() if least < draw.frame.shape[1] <= most)
        if ratios := [own / other for own, other in among]:
            print(f"{name}: {gmean(ratios):.4f} of the other's time, or 1/{1 / gmean(ratios):.1f}")


def catboost(only: str) -> None:
    """CPU seconds of one fit, beside CatBoost's as its AUCs were made."""
    from catboost import CatBoostClassifier

    times = {}
    for draw in draws(only, first=True):
        fit, data = draw.fitting(), build_dataset(draw.table("L"), draw.plan.roles)
        x, named = pd.DataFrame(data.x), [at for at, p in enumerate(data.predictors) if p.levels]
        x[named] = x[named].fillna(-1).astype(int)
        share = 0.1 if x.shape[1] > WIDE else 1
        peer = CatBoostClassifier(thread_count=1, rsm=share, verbose=0, allow_writing_files=False)
        fit()
        start = time.process_time()
        peer.fit(x, data.target.is_case, cat_features=named)
        other = time.process_time() - start
        times[draw] = timed(fit, at_least=0.2)[0][1], other
    show_ratios(times)


def serve() -> None:
    """Times the default comparison, with every estimate, for each draw that it is sent."""
    from clindesk.engine.results.assessment import Assessment

    pool, offered = Pool(1), {(one.cohort, one.name): one for one in draws("", first=True)}

    def compare(draw: Draw, table: Table) -> None:
        result = run(table, draw.plan, Job(pool))
        [*map(Assessment(result).estimates, result.evaluations)]

    for line in sys.stdin:
        draw = offered[tuple(json.loads(line))]
        assert draw.plan  # made before the clock starts
        print(timed(compare, draw, draw.table("L"))[0][1], flush=True)
    pool.close()


def release(only: str) -> None:
    """CPU seconds of the default comparison, beside the release's, in turn."""
    here, old = Path(__file__).resolve().parents[1], Path(os.environ["CLINDESK_RELEASE"])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    sides = [
        subprocess.Popen(
            [python, __file__, "serve"], env=os.environ | {"PYTHONPATH": str(root)}, **pipes
        )
        for python, root in ((sys.executable, here), (old / ".venv/bin/python", old))
    ]

    def measure(side: subprocess.Popen, draw: Draw) -> float:
        print(json.dumps([draw.cohort, draw.name]), file=side.stdin, flush=True)
        return float(side.stdout.readline())

    chosen = list(draws(only, first=True))
    for side in sides:  # loads and compiles
        measure(side, min(chosen, key=lambda draw: draw.frame.size))
    show_ratios({draw: tuple(measure(side, draw) for side in sides) for draw in chosen})
    for side in sides:
        side.communicate()


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, regression, catboost, release)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--only", default="", help="the cohorts whose name holds this")
    options = parser.parse_args()
    if options.parts == ["serve"]:
        serve()
    else:
        for name in options.parts or parts:
            parts[name](options.only)


if __name__ == "__main__":
    main()
