"""Kills a program at random moments while it saves a study, and opens what is left each time.

    python benchmarks/kill_while_saving.py [KILLS]

The same is done to a plain overwrite, to show that the kills do land in the middle of saves.
"""

import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

from clindesk.store import archive, codec
from clindesk.store.files import load_study, save_study
from clindesk.store.tags import VOCABULARY
from clindesk.study.reproduction import reproduced
from clindesk.text import InputError

SAMPLE = Path(__file__).parents[1] / "tests/store/samples/version-1/study.clindesk"


def overwrite(study, path):
    records, arrays = codec.encode(study, VOCABULARY)
    with path.open("wb") as file:
        archive.write_archive(file, "clindesk-study", records, arrays)


SAVERS = {"atomic": save_study, "overwrite": overwrite}


def save_for_ever(saver, path):
    """Each save has its number in the plan, and is announced once it is done."""
    study = load_study(SAMPLE)
    for number in count(1):
        SAVERS[saver](replace(study, plan=replace(study.plan, draws=number)), path)
        print(number, flush=True)


def survives_a_kill(saver, path, delay, original):
    """The file must be the last save announced or the one after it, with all its risks."""
    with subprocess.Popen([sys.executable, __file__, saver, path], stdout=subprocess.PIPE) as child:
        first = child.stdout.readline()
        time.sleep(delay)
        child.kill()
        announced = int((first + child.stdout.read()).split()[-1])
    try:
        study = load_study(path)
    except InputError:
        return False
    pairs = zip(original.runs, study.runs, strict=True)
    whole = all(reproduced(old.result, new.result).largest_difference == 0 for old, new in pairs)
    return whole and study.plan.draws in (announced, announced + 1)


def main(kills):
    original, chance, lost = load_study(SAMPLE), random.Random(0), {}
    for saver, times in (("atomic", kills), ("overwrite", kills // 5)):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "study.clindesk"
            delays = [chance.uniform(0, 0.25) for _ in range(times)]
            lost[saver] = sum(not survives_a_kill(saver, path, each, original) for each in delays)
            drafts = len(list(Path(folder).glob("*.part")))
        print(f"{saver}: {times} kills, {lost[saver]} studies lost, {drafts} drafts half-written")
    return lost["atomic"]


if __name__ == "__main__":
    if len(sys.argv) == 3:
        save_for_ever(sys.argv[1], Path(sys.argv[2]))
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 100))
