"""Tables with one trap each, the options that a user would give, and the figure that is right."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

ROWS = 600


@dataclass(frozen=True)
class Trap:
    frame: pd.DataFrame
    code: str
    sound: pd.DataFrame  # the same patients without the trap
    answer: str = ""  # its button; empty if the trap is mended
    options: dict = field(default_factory=dict)
    sound_options: dict = field(default_factory=dict)  # in place of, or beside, `options`


def ward():
    random = np.random.default_rng(3)
    age, glucose = random.normal(63, 11, ROWS).round(), random.lognormal(4.7, 0.22, ROWS).round()
    kind, diabetes = random.integers(1, 6, ROWS), random.random(ROWS) < 0.3
    log_odds = 0.04 * (age - 63) + 0.035 * (glucose - 112) - 0.6
    frame = pd.DataFrame({"age": age, "glucose": glucose})

    def with_outcome(more=0.0):
        is_case = np.random.default_rng(4).random(ROWS) < 1 / (1 + np.exp(-log_odds - more))
        return frame.assign(outcome=np.where(is_case, "yes", "no"))

    return with_outcome, kind, diabetes, random


def followed():
    """`outcome` is 0 for the censored, 1 for a relapse and 2 for a death without one."""
    random = np.random.default_rng(5)
    age = random.normal(63, 11, ROWS).round()
    relapse, death = random.exponential((60 * np.exp((63 - age) / 25), np.full(ROWS, 50)))
    times = np.array([random.uniform(6, 110, ROWS), relapse, death])
    time = times.min(axis=0).round(1) + 0.1
    return pd.DataFrame({"age": age, "followup_months": time, "outcome": times.argmin(axis=0)})


def plain_traps():
    with_outcome, kind, diabetes, random = ward()
    sound = with_outcome()
    some, is_case = random.random(ROWS) < 0.2, (sound["outcome"] == "yes").to_numpy()
    glucose = sound["glucose"]
    yield Trap(
        sound.assign(glucose=glucose.mask(some, 999)),
        "suspect-values",
        sound.assign(glucose=glucose.mask(some)),
    )
    coded = sound.assign(outcome=is_case * 1)
    yield Trap(coded.assign(outcome=np.where(some, 9, is_case)), "unknown-outcome", coded[~some])
    twice = pd.concat([sound[:200]] * 2).assign(noise=np.tile(random.normal(size=200).round(3), 2))
    named = twice.assign(patient=[f"P{n:03}" for n in twice.index])
    grouped = {"group": "patient"}
    yield Trap(twice, "duplicate-rows", named, sound_options=grouped)
    named = named.assign(noise=random.normal(size=400).round(3))
    yield Trap(named, "repeated-patients", named, sound_options=grouped)
    rare = with_outcome(-2.7)
    yield Trap(rare, "rare-outcome", rare, sound_options={"threshold": 0.03})
    time = np.where(is_case, random.exponential(14, ROWS), random.uniform(20, 70, ROWS)).round(1)
    yield Trap(sound.assign(failure=time), "follow-up-time", sound, "Leave it out")
    told = np.where(is_case ^ (random.random(ROWS) < 0.06), "yes", "no")
    yield Trap(sound.assign(icu=told), "outcome-leak", sound, "Leave it out")
    molar = sound.assign(glucose=glucose.mask(some, glucose / 18.016))
    yield Trap(molar, "mixed-scales", sound, "Multiply them by 18.016")
    cells = [
        f"{v:.4f} mmol/L" if s else f"{v} mg/dL"
        for v, s in zip(molar["glucose"], some, strict=True)
    ]
    yield Trap(sound.assign(glucose=cells), "mixed-units", sound, "Multiply them by 18.016")
    ticked = with_outcome(3 * diabetes - 0.9)
    yield Trap(
        ticked.assign(diabetes=np.where(diabetes, "x", None)),
        "empty-or-no",
        ticked.assign(diabetes=np.where(diabetes, "x", "no")),
        "Empty means no",
    )
    typed = with_outcome(np.array([0, 1, -1, 1.2, -1, 0])[kind])
    lettered = typed.assign(v=[f"c{each}" for each in kind])
    yield Trap(typed.assign(v=kind), "coded-category", lettered, "Treat as categories")
    scored = sound.assign(fitness=(80 - 9 * is_case + random.normal(0, 10, ROWS)).round())
    low = {"score": None, "score-low": "fitness"}
    yield Trap(scored, "score-direction", scored, "Reverse it", {"score": "fitness"}, low)


def timed_traps():
    frame, timed = followed(), {"time": "followup_months", "horizon": 36}
    end, time = frame["outcome"], frame["followup_months"]
    sound, some = frame.assign(outcome=(end == 1) * 1), np.arange(ROWS) % 9 == 0
    unknown = sound.assign(followup_months=time.mask(some, 999))
    yield Trap(unknown, "suspect-values", sound[~some], "", timed)
    words = frame.assign(outcome=np.array(["alive", "relapse", "died"])[end])
    relapse = timed | {"positive": "relapse"}
    yield Trap(words, "status-censored", words, "", relapse, {"competing": "died"})
    answer, first = "“2” rules the event out", timed | {"positive": "1"}
    yield Trap(frame, "status-censored", frame, answer, first, {"competing": "2"})
    vital = sound.assign(vital=np.where(end == 1, "ill", "well"))
    early = timed | {"horizon": 12}  # when 21% have relapsed
    yield Trap(vital, "outcome-leak", sound, "Leave it out", early, {"threshold": 0.2})


def traps():
    every = (*plain_traps(), *timed_traps())
    return {f"{trap.code}-{at}": trap for at, trap in enumerate(every)}
