import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_benchmark_still_imports():
    """They run seldom, so a move in the source would break them unnoticed."""
    names = ", ".join(f"benchmarks.{path.stem}" for path in (ROOT / "benchmarks").glob("*.py"))
    program = f"import sys; sys.path.append('benchmarks'); import {names}"
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
