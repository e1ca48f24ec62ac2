"""CPU time and peak memory from a file to a Table, at 5,000 × 100 and ten times that; and a join.

    python benchmarks/reading.py [TABLE ...]

Each table is read in a fresh process. Tables named on the command line are timed instead, warm,
beside the time that the `csv` module takes merely to split them.
"""

import csv
import io
import multiprocessing
import pickle
import resource
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Join, Recipe
from clindesk.tables.export import xlsx_bytes
from clindesk.tables.readers.read import read_sheet, sheet_from_text
from clindesk.tables.sheet import column_letters


def patients(count: int) -> Iterator[list]:
    """60 measurements that seldom repeat, 20 scores, 19 categories and an identifier."""
    rng = np.random.default_rng(0)
    yield ["id", *(f"v{at}" for at in range(99))]
    for row in range(count):
        measurements = rng.lognormal(3, 1, 60).round(4).tolist()
        if row % 20 == 0:
            measurements[row // 20 % 60] = "n.d."
        categories = [("mild", "moderate", "severe")[at] for at in rng.integers(3, size=19)]
        yield [f"P{row:06}", *measurements, *rng.integers(10, size=20).tolist(), *categories]


def write_csv(path: Path, count: int) -> None:
    lines = (";".join(map(str, row)) + "\n" for row in patients(count))
    with path.open("w") as file:
        file.writelines(line.replace(".", ",").replace("n,d,", "n.d.") for line in lines)


def write_xlsx(path: Path, count: int) -> None:
    """Cells go straight into an empty workbook, since a library takes a minute to write them."""
    member, letters = "xl/worksheets/sheet1.xml", [column_letters(at) for at in range(100)]
    empty = ZipFile(io.BytesIO(xlsx_bytes({"data": ([], [])})))
    before, after = empty.read(member).split(b"<sheetData/>")
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in set(empty.namelist()) - {member}:
            book.writestr(name, empty.read(name))
        with book.open(member, "w") as sheet:
            sheet.write(before + b"<sheetData>")
            for down, row in enumerate(patients(count), 1):
                cells = "".join(
                    f'<c r="{letter}{down}" t="inlineStr"><is><t>{cell}</t></is></c>'
                    if isinstance(cell, str)
                    else f'<c r="{letter}{down}"><v>{cell}</v></c>'
                    for letter, cell in zip(letters, row, strict=True)
                )
                sheet.write(f'<row r="{down}">{cells}</row>'.encode())
            sheet.write(b"</sheetData>" + after)


def measure(path: Path) -> tuple[float, ...]:
    """Seconds to read, to build and to copy the Sheet between processes; peak MB."""
    start = time.process_time()
    sheet = read_sheet(path)
    read = time.process_time()
    table = build_table(sheet)
    built = time.process_time()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    pickle.loads(pickle.dumps(sheet))
    assert sum(column.kind == "number" for column in table.columns) == 80
    return read - start, built - read, time.process_time() - built, peak


def scaling() -> None:
    print("format    rows  file MB  read s  build s  copy s  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, write in ((".csv", write_csv), (".xlsx", write_xlsx)):
            totals = []
            for count in (5_000, 50_000):
                path = Path(folder, f"table{suffix}")
                write(path, count)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
                    read, build, copy, peak = worker.submit(measure, path).result()
                totals.append(read + build)
                print(
                    f"{suffix:6} {count:7} {path.stat().st_size / 1e6:8.1f} {read:7.2f}"
                    f" {build:8.2f} {copy:7.3f} {peak:8.0f}",
                    flush=True,
                )
            print(f"ten times the rows take {totals[1] / totals[0]:.1f} times as long")


def joining() -> None:
    """A join, with the typing of its columns, beside reading the second table and both."""
    print("   rows  repeats  read both s  of which the second s  the join adds s")
    for count, repeats in ((10_000, 1), (100_000, 1), (100_000, 4)):
        rng, start = np.random.default_rng(0), np.datetime64("2015-01-01")
        texts = [
            "\n".join(
                [f"id,{name} date,{name} a,{name} b,{name} c"]
                + [
                    f"P{code:06},{start + rng.integers(3000)},{rng.normal(60, 10):.1f},"
                    f"{rng.lognormal():.2f},{'xyz'[code % 3]}"
                    for code in rng.permutation(count) // copies
                ]
            )
            for name, copies in (("own", 1), ("lab", repeats))
        ]
        own, other = (sheet_from_text(text, "t.csv") for text in texts)
        rule = ("last", "lab date", "own date") if repeats > 1 else ()
        recipe = Recipe(steps=(Join(other, "id", "id", *rule),))
        jobs = [partial(read_text, text) for text in texts]
        jobs += [partial(build_table, own), partial(build_table, own, recipe)]
        first, second, plain, joined = (
            min(timeit.repeat(job, timer=time.process_time, number=1, repeat=3)) for job in jobs
        )
        print(f"{count:7} {repeats:8} {first + second:12.2f} {second:22.2f} {joined - plain:16.2f}")


def read_text(text: str) -> None:
    build_table(sheet_from_text(text, "t.csv"))


def warm(path: Path) -> None:
    ours, bare = (
        1000 * min(timeit.repeat(job, timer=time.process_time, number=1, repeat=30))
        for job in (
            lambda: build_table(read_sheet(path)),
            lambda: list(csv.reader(path.read_text().splitlines())),
        )
    )
    print(f"{path.name}: {ours:.1f} ms, {ours / bare:.1f} times the csv module's {bare:.1f} ms")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        warm(Path(name))
    if not sys.argv[1:]:
        scaling()
        joining()
