"""Writes a synthetic patient table to the path given as its argument."""

import csv
import math
import random
import sys
from pathlib import Path

ROWS = 160


def write_table(path: Path) -> None:
    draw = random.Random(1)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["età", "marker", "pressure", "smoker", "relapse"])
        for row in range(ROWS):
            age, marker, pressure = draw.gauss(60, 10), draw.gauss(5, 1), draw.gauss(130, 15)
            smoker = draw.random() < 0.4
            risk = (age - 60) / 10 + (marker - 5) + smoker + draw.gauss(0, 1)
            measures = [round(age), round(marker, 1), round(pressure) if row % 20 else ""]
            writer.writerow([*measures, "yes" if smoker else "no", "yes" if risk > 0.6 else "no"])


def write_follow_up(path: Path) -> None:
    draw = random.Random(2)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["età", "marker", "months", "status"])
        for _ in range(ROWS):
            age, marker = draw.gauss(60, 10), draw.gauss(5, 1)
            event = draw.expovariate(math.exp((age - 60) / 15 + marker - 5) / 40)
            last_seen = draw.uniform(6, 72)
            status = "relapse" if event < last_seen else "censored"
            writer.writerow(
                [round(age), round(marker, 1), math.ceil(min(event, last_seen)), status]
            )


if __name__ == "__main__":
    write_table(Path(sys.argv[1]))
