"""Writes one table in every format, and checks that the `clindesk` given as argument reads them."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyreadstat
import xlwt
from table import write_table


def write_formats(source: Path) -> list[Path]:
    frame = pd.read_csv(source).rename(columns={"età": "age"})
    paths = {
        ending: source.with_suffix(f".{ending}")
        for ending in "tsv xlsx ods xls sav zsav dta".split()
    }
    frame.to_csv(paths["tsv"], sep="\t", decimal=",", index=False, encoding="utf-16")
    for ending in ("xlsx", "ods"):
        frame.to_excel(paths[ending], index=False)
    book = xlwt.Workbook()
    sheet = book.add_sheet("patients")
    for down, row in enumerate([frame.columns, *frame.astype(object).fillna("").to_numpy()]):
        for across, cell in enumerate(row):
            sheet.write(down, across, cell)
    book.save(paths["xls"])
    pyreadstat.write_sav(frame, paths["sav"])
    pyreadstat.write_sav(frame, paths["zsav"], compress=True)
    pyreadstat.write_dta(frame, paths["dta"])
    return list(paths.values())


def as_read(command: str, path: Path) -> list[object]:
    """The number of rows, and all that `inspect` says of each column but its name."""
    answer = json.loads(subprocess.check_output([command, "inspect", path, "--json"]))
    return [answer["rows"], *({**column, "name": ""} for column in answer["columns"])]


if __name__ == "__main__":
    source = Path("formats.csv")
    write_table(source)
    expected = as_read(sys.argv[1], source)
    if wrong := [
        path.name for path in write_formats(source) if as_read(sys.argv[1], path) != expected
    ]:
        raise SystemExit(f"Not read as the CSV file is: {', '.join(wrong)}.")
    print("Every format gives the same table.")
