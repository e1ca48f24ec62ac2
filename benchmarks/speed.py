"""Whole jobs beside the usual scikit-learn recipe and the first release; the window; scale;
each feature; the estimates of time.

CLINDESK_DATA=FOLDER python benchmarks/speed.py [PART ...] [--only TEXT]
"""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

PARTS = ("ratios", "release", "window", "scale", "features", "estimates")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--only", default="", help="just the cases whose name holds this; or A;B")
    options = parser.parse_args()
    if "CLINDESK_DATA" not in os.environ:
        parser.error("set CLINDESK_DATA to the folder of public tables")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in options.parts or PARTS:
        # A process each, so that one part's imports and memory do not count against the next.
        script = Path(__file__).with_name(f"speed_{part}.py")
        subprocess.run([sys.executable, "-u", script, options.only], check=True)


if __name__ == "__main__":
    main()
