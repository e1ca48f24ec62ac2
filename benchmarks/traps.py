"""Whether planted traps are mended or asked about, and how often a sound table is.

Run: python benchmarks/traps.py [--seed N] [--rounds N] [--clean N]. With CLINDESK_DATA set, traps
are also planted in the tables of its folder `cohorts`. Exits with 1 if a target is missed.
"""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict

from clindesk.cli.arguments import parse
from clindesk.cli.plans import plan_from
from clindesk.engine.data.dataset import build_dataset
from clindesk.findings import Finding
from clindesk.findings.questions import Unanswered
from clindesk.findings.remedies import AddStep
from clindesk.study.mending import mended, ready_to_run
from clindesk.study.study import Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import sheet_from_text
from clindesk.text import InputError

MATTERS = 0.03  # of AUC, or of risk
TARGETS = {"caught": 0.95, "questioned": 0.05, "changed": 0.01, "cohorts": 2}
MOST_ROWS, MOST_COLUMNS = 1200, 25  # of a cohort that a trap is planted in
NEUTRAL = ("v17", "flag_b", "score2", "campo3", "icu", "transfused", "Var 9")
TELLING = ("icu_after", "discharge_care", "postop_event", "terapia_dopo")
TIMES = ("days", "dtime", "followup_months", "OS_time", "mesi", "t", "v17", "len", "survt")
Random = np.random.Generator


@dataclass(frozen=True)
class Trap:
    frame: pd.DataFrame  # its outcome is `y`, and its case `yes`, unless the options say otherwise
    column: str  # that a mend or a question must name; empty if it names none
    moved: float | None = None  # the harm, if refitting a yardstick cannot show it
    options: tuple[str, ...] = ()
    right: tuple[str, ...] = ()  # further options, under which the observed risk is the true one


def simulated(random: Random) -> pd.DataFrame:
    """Measurements of the usual shapes, with true zeros, a grade, counts and empty cells."""
    rows = int(random.choice([100, 200, 400, 800, 1500]))
    z = random.normal(size=(rows, 10))
    weights = random.normal(size=10) * (random.random(10) < 0.6)
    weights[random.integers(4)] += 1.5
    signal = z @ weights / np.linalg.norm(weights) * random.uniform(0.7, 1.8)
    is_case = random.random(rows) < 1 / (1 + np.exp(random.uniform(0, 2.5) - signal))
    frame = pd.DataFrame(
        {
            "age": (64 + 12 * z[:, 0]).clip(18, 101).round(),
            "glucose": np.exp(4.7 + 0.25 * z[:, 1]).round(),
            "creatinine": np.exp(0.35 * z[:, 2]).round(2),
            "weight": (76 + 14 * z[:, 3]).clip(38).round(1),
            "crp": np.exp(1.5 + 1.2 * z[:, 4]).round(1),
            "platelets": (250 + 75 * z[:, 5]).clip(5).round(),
            "nodes": random.poisson(np.exp(0.3 + 0.8 * z[:, 6])),
            "grade": np.digitize(z[:, 7], (-0.8, 0.2, 1.1)) + 1,
            "pack_years": (np.maximum(z[:, 8], 0) * 25).round(),
            "sex": np.where(z[:, 9] > 0, "M", "F"),
            "saturation": np.minimum(100, random.normal(96.5, 2.5, rows)).round(),
            "y": np.where(is_case, "yes", "no"),
        }
    )
    for name in ("glucose", "crp", "weight"):
        frame.loc[random.random(rows) < random.choice([0, 0.05, 0.2]), name] = np.nan
    return frame


def checked(frame: pd.DataFrame, options: tuple[str, ...] = ()) -> tuple[Study, list[Finding]]:
    """The study as `compare` mends it, and the questions that it stops on."""
    sheet = sheet_from_text(frame.to_csv(index=False, sep="\t"), "table")
    table = build_table(sheet)
    plan = plan_from(parse(["compare", "table", "--outcome", "y", *options]), table)
    study = mended(Study(sheet, Recipe(), table, plan))
    try:
        ready_to_run(study)
    except Unanswered as stop:
        return study, list(stop.questions)
    except InputError:
        pass
    return study, []


def yardstick(frame: pd.DataFrame, flexible: bool = False) -> tuple[float, np.ndarray]:
    """The AUC and the risks of scikit-learn's cross-validation, on the table as it stands."""
    x = pd.get_dummies(frame.drop(columns="y")).astype(float)
    x = ((x - x.mean()) / x.std()).fillna(0).assign(**{f"{n}?": x[n].isna() for n in x})
    model = ExtraTreesClassifier(30, random_state=0) if flexible else LogisticRegression(C=0.3)
    folds, is_case = KFold(4, shuffle=True, random_state=0), frame["y"] == "yes"
    risks = cross_val_predict(model, x.to_numpy(float), is_case, cv=folds, method="predict_proba")
    return float(roc_auc_score(is_case, risks[:, 1])), risks[:, 1]


def harm(sound: pd.DataFrame, trap: Trap) -> float:
    """The change in the AUC or the mean change in a patient's risk, whichever is larger."""
    if trap.moved is not None:
        return trap.moved
    if trap.right:
        studies = (checked(trap.frame, trap.options + more)[0] for more in (WAIVED, trap.right))
        wrong, right = (build_dataset(s.table, s.plan.roles).target.prevalence for s in studies)
        return abs(wrong - right)
    (auc, risks), (new_auc, new_risks) = yardstick(sound), yardstick(trap.frame)
    return max(abs(new_auc - auc), float(np.abs(new_risks - risks).mean()))


WAIVED = ("--as-is", "all")


def a_measurement(frame: pd.DataFrame, random: Random) -> str:
    """One of the two that tell the outcome best, since a trap in a weak one does no harm."""
    numbers = [n for n in frame.select_dtypes("number") if frame[n].nunique() > 15]
    is_case = frame["y"] == "yes"
    numbers.sort(key=lambda name: -abs(frame[name].rank().corr(is_case)))
    return str(random.choice(numbers[:2]))


def some(frame: pd.DataFrame, random: Random, shares: tuple[float, ...]) -> np.ndarray:
    return random.random(len(frame)) < random.choice(shares)


def missing_code(frame: pd.DataFrame, random: Random) -> Trap:
    name, code = a_measurement(frame, random), random.choice([999, 9999, 99, -9, -99, -1, 888, 0])
    values = frame[name].mask(some(frame, random, (0.02, 0.08, 0.25)), code)
    return Trap(frame.assign(**{name: values}), name)


def two_units(frame: pd.DataFrame, random: Random) -> Trap:
    name, factor = a_measurement(frame, random), random.choice([2.2, 2.54, 10, 18, 88.4, 1000])
    converted = (frame[name] * factor ** random.choice([-1, 1])).map(lambda v: float(f"{v:.3g}"))
    values = frame[name].mask(some(frame, random, (0.05, 0.25, 0.5)), converted)
    return Trap(frame.assign(**{name: values}), name)


def unknown_outcome(frame: pd.DataFrame, random: Random) -> Trap:
    unknown, code = some(frame, random, (0.04, 0.15)), random.choice(["9", "99", "unknown", "lost"])
    known = (frame["y"] == "yes").astype(int).astype(str) if code.isdigit() else frame["y"]
    return Trap(frame.assign(y=known.mask(unknown, code)), "y", unknown.mean())


def echo(frame: pd.DataFrame, random: Random) -> np.ndarray:
    """The outcome, but for a share of slips."""
    return (frame["y"] == "yes").to_numpy() ^ some(frame, random, (0.01, 0.05, 0.1, 0.2))


def leak(frame: pd.DataFrame, random: Random) -> Trap:
    name, told = str(random.choice(NEUTRAL + TELLING)), echo(frame, random)
    noise = random.normal(size=len(frame))
    values = (
        np.where(told, "yes", "no"),
        np.where(told, (50 + 10 * noise).round(), np.nan),
        np.exp(1 + 0.5 * noise + (frame["y"] == "yes") * random.choice([0.7, 1.1, 1.6])).round(1),
    )[random.integers(3)]
    return Trap(frame.assign(**{name: values}), name)


def follow_up_time(frame: pd.DataFrame, random: Random) -> Trap:
    name, rows = str(random.choice(TIMES)), len(frame)
    event = np.minimum(random.exponential(random.choice([8, 15, 25]), rows), 60)
    last_seen = random.uniform(random.choice([0, 24, 55]), 60, rows)
    return Trap(
        frame.assign(**{name: np.where(frame["y"] == "yes", event, last_seen).round(1)}), name
    )


def copies(frame: pd.DataFrame, random: Random) -> Trap:
    doubled = pd.concat([frame, frame[some(frame, random, (0.1, 0.4, 1.0))]])
    return Trap(doubled, "", abs(yardstick(doubled, True)[0] - yardstick(frame, True)[0]))


def visits(frame: pd.DataFrame, random: Random) -> Trap:
    people = frame.iloc[:300]
    number = np.arange(len(people)).repeat(random.integers(1, random.choice([3, 6]), len(people)))
    rows = people.iloc[number].reset_index(drop=True)
    for name in (n for n in rows.select_dtypes("number") if rows[n].nunique() > 15):
        rows[name] = (rows[name] * random.normal(1, 0.02, len(rows))).round(2)
    moved = abs(yardstick(rows, True)[0] - yardstick(people, True)[0])
    name = str(random.choice(["patient_id", "MRN", "codice", "subj", "ref"]))
    rows.insert(0, name, [f"P{n:04}" for n in number])
    return Trap(rows, name, moved)


def ticks(frame: pd.DataFrame, random: Random) -> Trap:
    name = a_measurement(frame, random)
    high = frame[name] > frame[name].quantile(random.choice([0.5, 0.8]))
    known, lost = frame.assign(**{name: high * 1.0}), frame.drop(columns=name)
    ticked = np.where(high, random.choice(["x", "yes", "1", "sì"]), None)
    return Trap(frame.assign(**{name: ticked}), name, harm(known, Trap(lost, name)))


def codes(frame: pd.DataFrame, random: Random) -> Trap:
    name, count = a_measurement(frame, random), int(random.choice([3, 5, 8]))
    bands = pd.qcut(frame[name].rank(method="first"), count, labels=False)
    coded = bands.map(dict(enumerate(random.permutation(count) + 1)))
    rest = frame.drop(columns=name)
    label = str(random.choice(["histology", "tumour_site", "tipo", "v17", "gruppo", "asa_b"]))
    trap = Trap(rest.assign(**{label: coded}), label)
    return replace(trap, moved=harm(rest.assign(**{label: coded.astype(str)}), trap))


def reversed_score(frame: pd.DataFrame, random: Random) -> Trap:
    is_case = frame["y"] == "yes"
    score = (70 - random.choice([4, 8, 14]) * is_case + random.normal(0, 12, len(frame))).round()
    options = ("--score", "fitness", "--exclude", "fitness")
    moved = 1 - 2 * roc_auc_score(is_case, score)
    return Trap(frame.assign(fitness=score), "fitness", moved, options)


def followed(frame: pd.DataFrame, random: Random, deaths: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row's time, and its end: 0 if censored, 1 for the event, 2 for a death without it."""
    rows = len(frame)
    times = np.array(
        [random.uniform(1, 120, rows), *random.exponential((60, 1 / deaths), (rows, 2)).T]
    )
    return times.min(axis=0).round(1) + 0.1, times.argmin(axis=0)


TIMED = ("--time", "months", "--horizon", "36")


def competing_death(frame: pd.DataFrame, random: Random) -> Trap:
    time, end = followed(frame, random, random.choice([0.005, 0.015, 0.03]))
    names = (
        ("alive", "relapse", "died"),
        ("0", "1", "2"),
        ("vivo", "recidiva", "deceduto"),
        ("censored", "progression", "death, other cause"),
        ("well", "graft loss", "exitus"),
    )[random.integers(5)]
    timed = frame.assign(y=np.array(names)[end], months=time)
    return Trap(timed, "y", None, (*TIMED, "--positive", names[1]), ("--competing", names[2]))


def censoring_flag(frame: pd.DataFrame, random: Random) -> Trap:
    time, end = followed(frame, random, 1e-9)
    name = str(random.choice(["CNSR", "censored", "censor", "alive", "event_free"]))
    timed = frame.drop(columns="y").assign(**{name: 1 - end}, months=time)
    return Trap(timed, name, None, (*TIMED, "--outcome", name), ("--positive", "0"))


KINDS: dict[str, Callable[[pd.DataFrame, Random], Trap]] = {
    "A code for missing": missing_code,
    "Two units": two_units,
    "Unknown outcomes": unknown_outcome,
    "A leak": leak,
    "Follow-up time as a predictor": follow_up_time,
    "Copies of rows": copies,
    "Repeated patients": visits,
    "Empty means no": ticks,
    "Codes as numbers": codes,
    "A reversed score": reversed_score,
    "A competing death": competing_death,
    "A censoring flag": censoring_flag,
}


def is_caught(trap: Trap) -> bool:
    study, questions = checked(trap.frame, trap.options)
    found = [each for each in (*study.plan.mended, *questions) if each.code != "rare-outcome"]
    return any(trap.column in each.columns or not (trap.column or each.columns) for each in found)


def cohorts() -> Iterator[tuple[str, pd.DataFrame]]:
    if folder := os.environ.get("CLINDESK_DATA"):
        for path in sorted((Path(folder) / "cohorts").glob("*.csv")):
            yield path.stem, pd.read_csv(path)


def sound_tables(random: Random) -> Iterator[pd.DataFrame]:
    """Each cohort that has a measurement, cut down, and as many simulated tables."""
    for _, frame in cohorts():
        kept = [*frame.columns[:-1][:MOST_COLUMNS], "y"]
        if (frame.select_dtypes("number").nunique() > 15).any():
            rows = np.sort(random.permutation(len(frame))[:MOST_ROWS])
            yield frame[kept].iloc[rows].reset_index(drop=True)
    yield from (simulated(random) for _ in range(11))


def planted(seed: int, rounds: int) -> bool:
    print("| Trap | Planted | Harmful | Of those, mended or asked about |\n|---|--:|--:|--:|")
    total = np.zeros(3, int)
    for at, (kind, plant) in enumerate(KINDS.items()):
        random, counts = np.random.default_rng([seed, at]), np.zeros(3, int)
        for frame in (frame for _ in range(rounds) for frame in sound_tables(random)):
            trap = plant(frame, random)
            harmful = harm(frame, trap) >= MATTERS
            counts += (1, harmful, harmful and is_caught(trap))
        total += counts
        print(f"| {kind} | {counts[0]} | {counts[1]} | {counts[2]} |", flush=True)
    print(f"| All | {total[0]} | {total[1]} | {total[2]} ({total[2] / total[1]:.1%}) |")
    return bool(total[2] / total[1] >= TARGETS["caught"])


def unplanted(seed: int, tables: int) -> bool:
    random, asked, questioned, changed = np.random.default_rng([seed, 99]), Counter[str](), 0, 0
    for _ in range(tables):
        study, questions = checked(simulated(random))
        asked.update({question.code for question in questions})
        questioned += bool(questions)
        changed += any(isinstance(each.mend, AddStep) for each in study.plan.mended)
    print(f"\nOf {tables} sound tables, {questioned} got a question: {dict(asked)}.")
    print(f"{changed} got a mend that changes a value.\n")
    stopped = 0
    for name, frame in cohorts():
        study, questions = checked(frame)
        stopped += bool(questions)
        for what, found in (("asked", questions), ("mended", study.plan.mended)):
            for each in found:
                print(f"{name}: {what} {each.code} {', '.join(each.columns)}")
    rates = {"questioned": questioned / tables, "changed": changed / tables, "cohorts": stopped}
    return all(rate <= TARGETS[name] for name, rate in rates.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3, help="traps of each kind in each table")
    parser.add_argument("--clean", type=int, default=500, help="sound simulated tables")
    options = parser.parse_args()
    met = (planted(options.seed, options.rounds), unplanted(options.seed, options.clean))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
