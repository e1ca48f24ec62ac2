"""CPU time of each feature, at a usual size and at ten times the rows or the columns.

A feature is timed as a whole command, and as the blocks of its pages in the window, with every
estimate still to work out. The tables are simulated, and only regressions are fitted.
"""

import contextlib
import io
import shlex
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from speed_clock import timed, wanted

from clindesk.cli import main as command_line
from clindesk.engine.applying.explaining import explain_patient
from clindesk.report.document import tab_blocks
from clindesk.report.view import View
from clindesk.store.files import load_study
from clindesk.study.study import shared_model

SIZES = ((300, 12), (3_000, 12), (300, 120))  # rows × predictors
QUICK = "--folds 5 --repeats 1 --jobs 1 --save last.clindesk"
YES_NO = f"compare yes_no.csv --outcome outcome {QUICK} --models logistic"
TIMED = (
    f"compare timed.csv --outcome status --time follow_up_days --horizon 700 {QUICK} --models cox"
)
DATES = "--start admitted --event-date relapse_date --last-seen last_visit --horizon 700"
LAST = Path("last.clindesk")
SAVED = "yes_no.clindesk"  # of YES_NO


@dataclass(frozen=True)
class Feature:
    name: str
    command: str
    tabs: str = ""  # that show it in the window


FEATURES = (
    Feature("Logistic regression", YES_NO, "summary terms bedside"),
    Feature("Mends and checks", YES_NO.replace("yes_no", "messy"), "summary"),
    Feature("Cox regression", TIMED, "summary risk_groups bedside"),
    Feature("Ratios", f"{YES_NO} --regression", "model"),
    Feature(
        "Interactions and centres",
        f"{YES_NO} --regression --interaction m0:sign2 --centre hospital".replace(
            "yes_no", "centres"
        ),
        "model subgroups",
    ),
    Feature("Censoring model", TIMED.replace("timed", "dropouts") + ",logistic", "calibration"),
    Feature("Outcome from dates", f"compare dates.csv {DATES} {QUICK} --models cox", "follow_up"),
    Feature(
        "Join", YES_NO.replace("yes_no.csv", "ward.csv --join laboratory.csv --on id"), "patients"
    ),
    Feature("Curves by a column", f"{TIMED} --curves-by grade3", "follow_up"),
    Feature("Three horizons", f"{TIMED} --also-at 300 --also-at 1000", "horizons"),
    Feature(
        "Markers, a quarter of the columns",
        YES_NO.replace("logistic", "none {markers}"),
        "summary markers cutoffs",
    ),
    Feature("SHAP", f"{YES_NO} --explain", "inside"),
    Feature("A second table", f"apply {SAVED} second.csv"),
    Feature("SHAP for a second table", f"apply {SAVED} second.csv --explain --predictions p.csv"),
    Feature("Short model", YES_NO.replace("logistic", "short"), "short"),
    Feature("Points", YES_NO.replace("logistic", "points"), "short"),
    Feature(
        "Corrected risks",
        f"{YES_NO} --sampled-separately yes --prevalence 0.05",
        "summary calibration usefulness",
    ),
    Feature("PDF", f"report {SAVED} --pdf report.pdf"),
    Feature("Word", f"report {SAVED} --docx report.docx"),
)


def patients(rows, columns, seed=0):
    """Predictors, in fours: a measurement, a skewed one, a sign and a grade; and the log odds."""
    random = np.random.default_rng(seed)
    z = 0.9 * random.normal(size=(columns, rows)) + 0.4 * random.normal(size=rows)
    frame = {}
    for at, own in enumerate(z):
        name, values = (
            ("m", (50 + 10 * own).round(1)),
            ("skewed", np.exp(2 + 0.6 * own).round(2)),
            ("sign", np.where(own > 0.4, "yes", "no")),
            ("grade", np.array(list("ABC"))[np.digitize(own, (-0.5, 0.5))]),
        )[at % 4]
        gaps = random.random(rows) < (0.05 if at in (1, 4) else 0)
        frame[f"{name}{at}"] = pd.Series(values).mask(gaps)
    return pd.DataFrame(frame), -1 + 0.7 * z[0] + 0.5 * z[1] + 0.6 * (z[2] > 0.4) + 0.3 * z[3]


def write_tables(rows, columns):
    """Writes every table of one size into the working folder."""
    random = np.random.default_rng(1)

    def with_outcome(frame, odds):
        return frame.assign(outcome=np.where(random.logistic(size=rows) < odds, "yes", "no"))

    def followed(dropping_out):
        event, lost = 600 * random.exponential(size=(2, rows)) / np.exp([odds, dropping_out])
        days = np.ceil(np.minimum(event, lost.clip(max=2_000)))
        return frame.assign(follow_up_days=days, status=(event < lost.clip(max=2_000)).astype(int))

    frame, odds = patients(rows, columns)
    yes_no, in_time = with_outcome(frame, odds), followed(np.full(rows, -1.2))
    start = pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(1_000, size=rows), "D")
    end = pd.Series(start + pd.to_timedelta(in_time.follow_up_days, "D"))
    coded = yes_no.assign(id=[f"P{number:05}" for number in range(rows)])
    tables = {
        "yes_no": yes_no,
        "second": with_outcome(*patients(rows, columns, seed=2)),
        "messy": yes_no.assign(
            **{
                name: frame[name].mask(random.random(rows) < 0.04, 999)
                for name in frame.columns[::4]
            }
        ),
        "centres": yes_no.assign(hospital=random.choice([*"ABCDEF"], rows)),
        "timed": in_time,
        "dropouts": followed(odds - 0.3),
        "dates": frame.assign(
            admitted=start, relapse_date=end.where(in_time.status == 1), last_visit=end
        ),
        "ward": coded[["id", "outcome", *frame.columns[:4]]],
        "laboratory": coded[["id", *frame.columns[4:]]].sample(frac=1, random_state=0),
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)


def command(words):
    sys.argv = ["clindesk", *shlex.split(words)]
    with contextlib.redirect_stdout(io.StringIO()):
        if command_line():
            raise SystemExit(f"Failed: {words}")


def pages(study, tabs):
    view = View(study.runs[-1], study.runs)
    return [tab_blocks(view, tab) for tab in tabs.split()]


def cpu(work, *arguments):
    return timed(work, *arguments)[0][1]


def measure(feature, columns):
    """Seconds for the command, and for the pages."""
    markers = (f"--score m{at}" for at in range(0, columns, 4))
    words = feature.command.format(markers=" ".join(markers))
    whole = cpu(command, words)
    return whole, cpu(pages, load_study(LAST), feature.tabs) if feature.tabs else None


def one_patient(model):
    """Seconds for one patient's SHAP, once the first has been explained."""
    command(YES_NO.replace("logistic", model))
    run = load_study(LAST).runs[-1]
    shared = shared_model(run, run.result.pick)
    explain = partial(explain_patient, shared, run.result.dataset.x[0], 1)
    explain()
    return None, timed(explain, at_least=0.1)[0][1]


def main(only):
    rows = {feature.name: partial(measure, feature) for feature in FEATURES}
    for name, model in (("regression", "logistic"), ("weighted forest", "forest --balance")):
        rows[f"SHAP for one patient, {name}"] = lambda _, model=model: one_patient(model)
    found = {name: [] for name in rows if wanted(name, only)}
    for size in (SIZES[0], *SIZES):  # the first time round loads what is needed
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write_tables(*size)
            command(YES_NO.replace("last.clindesk", SAVED))
            for name, times in found.items():
                times.append(rows[name](size[1]))
    sizes = " | ".join(f"{rows:,} × {columns}" for rows, columns in SIZES)
    print(f"\nFeature | Command, s: {sizes} | Pages, s: {sizes}")
    for name, times in found.items():
        cells = ("" if each is None else f"{each:.2f}" for each in np.transpose(times[1:]).flat)
        print(" | ".join([name, *cells]))


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "")
