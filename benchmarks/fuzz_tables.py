"""Feed the cell and header parsers random input for a bounded time.

    python benchmarks/fuzz_tables.py [SECONDS] [SEED]

Anything but a sound table or an InputError is a fault. The status is 1 if there was one.
"""

import json
import math
import random
import sys
import time
import traceback
import warnings

import numpy as np

from clindesk.findings.remedies import AddStep
from clindesk.tables.build import build_table
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.recipe import step_for
from clindesk.tables.parsing.dates import parse_date
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.readers.read import sheet_from_text
from clindesk.tables.summary import describe_table
from clindesk.tables.table import KIND_NAMES, Table, folded
from clindesk.text import InputError

CELLS = (
    "|1|0|12|007|-3|1.5|2,5|1.234|1,234|1.234,5|1 000|1e5|1e999|0,000|.5|5.|<0,5|>1000|≥3|45%|72 kg"
    "|5 mg/dL|NA|n.d.|-|+|?|#N/A|None|M|m|sì|SI|yes|TRUE|28/03/18|01/02/2024|2024-01-31|31 Jan 2024"
    "|2024-01-31 25:61|45322|20240131|12:30|Total|Mean|id|date|age|x|years|(kg)|Note:|S01|{0}|=1+1"
).split("|")
SIGNS = [*"0123456789.,'\" -+<>eE%/:;|\t\r\n\0\xa0²٣１−ßİ\u0301\ufeff{}", "9" * 400, "1 " * 200]
SLOW_SECONDS = 0.5


def random_cell(rng: random.Random) -> str:
    cell = rng.choice(CELLS)
    while rng.random() < 0.15:
        at = rng.randint(0, len(cell))
        cell = cell[:at] + rng.choice(SIGNS) + cell[at + rng.randint(0, 1) :]
    return cell


def random_text(rng: random.Random) -> str:
    pools = [[random_cell(rng) for _ in range(rng.randint(1, 6))] for _ in range(rng.randint(1, 5))]
    rows = [[rng.choice(pool) for pool in pools] for _ in range(rng.randint(0, 14))]
    for _ in range(rng.randint(0, 3)):
        stray = [random_cell(rng) for _ in range(rng.choice([len(pools), rng.randint(0, 6)]))]
        rows.insert(rng.choice([0, 0, len(rows)]), stray)
    return "\n".join(map(rng.choice(";;\t\t,|").join, rows))


def random_step(rng: random.Random, table: Table) -> steps.Step:
    column, cell = rng.choice(table.columns).name, random_cell(rng)
    remedies = [each for finding in table.findings for each in finding.answers]
    answers = [step_for(each) for each in remedies if isinstance(each, AddStep)]
    return rng.choice(
        [
            *answers,
            steps.SetKind(column, rng.choice(list(KIND_NAMES))),
            steps.DeclareMissing(column, (cell,)),
            steps.KeepAsCategory(column, (cell,)),
            steps.MergeLevels(column, (cell, random_cell(rng)), random_cell(rng)),
            steps.OutcomeByCutoff(column, cell, 1.5),
            steps.OutcomeByClasses(column, "made", {"a": (cell,), "b": ("1", "M")}),
            steps.KeepRows(column, rng.choice(["in", "not-in", "<", "present"]), (cell,), cell),
        ]
    )


def check_table(table: Table) -> None:
    assert len({folded(column.name) for column in table.columns}) == len(table.columns) > 0
    for column in table.columns:
        present = column.values[~np.isnan(column.values)]
        assert len(column.values) == len(table) and np.isfinite(present).all()
        assert np.isnan(column.values[column.unreadable_rows]).all()
        assert len(set(column.levels)) == len(column.levels)
        assert column.kind == "number" or all(0 <= at < len(column.levels) for at in present)
    json.dumps(describe_table(table), allow_nan=False)
    steps.assumptions(table)


def check_cell(cell: str) -> None:
    """Where Python reads an ordinary number, the parser must read the same one."""
    parse_date(cell)
    number = parse_number(cell)
    try:
        expected = float(cell)
    except ValueError:
        return
    if cell.isascii() and cell == cell.strip() and len(cell) < 30 and 1e-99 < abs(expected) < 1e99:
        assert number and math.isclose(number.with_point, expected), cell


def try_once(rng: random.Random) -> None:
    for _ in range(10):
        check_cell(random_cell(rng))
    try:
        sheet = sheet_from_text(random_text(rng), "fuzz")
        recipe = steps.Recipe(rng.choice([None, None, None, 0, 2]), rng.choice([None, None, ","]))
        for _ in range(3):
            table = build_table(sheet, recipe)
            check_table(table)
            step = random_step(rng, table)
            step.describe()
            recipe = steps.Recipe(recipe.header_row, recipe.decimal, (*recipe.steps, step))
    except InputError as error:
        str(error)


def main(seconds: float = 60, seed: float = 0) -> int:
    warnings.simplefilter("error")
    faults: dict[str, str] = {}
    tries, end = 0, time.process_time() + seconds
    while (start := time.process_time()) < end:
        case = f"{seed:.0f}/{tries}"
        try:
            try_once(random.Random(case))
            assert time.process_time() - start < SLOW_SECONDS, "slow"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            faults.setdefault(f"{place.name}:{place.lineno}", f"case {case}: {error!r:.200}")
        tries += 1
    print(f"{tries} tables and {10 * tries} single cells; {len(faults)} kinds of fault")
    for place, fault in faults.items():
        print(place, fault)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
