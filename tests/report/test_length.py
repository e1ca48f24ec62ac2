"""The default report of a study that asks for much stays short, and says what it left out."""

import io
import shutil
import subprocess
from dataclasses import replace

import docx
import numpy as np
import pytest
from pypdf import PdfReader

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.data.timing import Timing
from clindesk.engine.results.reporting import Reporting
from clindesk.render.outputs.pdf import pdf_bytes
from clindesk.render.outputs.word import docx_bytes
from clindesk.report.blocks import Grid
from clindesk.report.document import build_report
from clindesk.report.view import Length
from tests.engine.applying.clinic import run_on, study_of

pytestmark = pytest.mark.usefixtures("qapp")
ROWS = 400


@pytest.fixture(scope="module")
def run(shared_pool):
    """Competing events, three horizons, curves by stage, stage as a score, and hazard ratios."""
    random = np.random.default_rng(0)
    x, grades = random.normal(size=(6, ROWS)).round(2), random.integers(3, size=(3, ROWS))
    relapse = random.exponential(90 / np.exp(0.8 * x[0] + 0.5 * x[1] + 0.3 * grades[0]))
    times = np.array(
        [relapse, random.exponential(300 / np.exp(x[2])), random.uniform(30, 120, ROWS)]
    )
    columns = {f"test {at}": own.tolist() for at, own in enumerate(x)}
    columns |= {f"grade {at}": [f"G{g}" for g in own] for at, own in enumerate(grades)}
    changes = {
        "predictors": tuple(columns),
        "positive": "relapse",
        "timing": Timing("months", 60, competing=("died",), also_at=(12, 36)),
        "existing_scores": (ExistingScore("stage"),),
    }
    columns |= {
        "stage": np.digitize(x[0] + random.normal(size=ROWS), (-1, 0, 1)).tolist(),
        "months": (times.min(axis=0) + 0.1).round(1).tolist(),
        "state": np.array(["relapse", "died", "alive"])[times.argmin(axis=0)].tolist(),
    }
    made = run_on(
        shared_pool, columns, ("cox", "logistic", "tree"), outcome="state", changes=changes
    )
    return replace(made, reporting=Reporting(ratios=True, curves_by=("stage",)))


@pytest.fixture(scope="module")
def report(run):
    return build_report(study_of(run), run)


def pages_of(content):
    return [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_pdf_has_eight_pages_and_the_tables_of_a_paper(report, paper):
    pages = pages_of(pdf_bytes(report, paper))
    assert len(pages) <= 8 and min(page.count("\n") for page in pages) > 4
    text = " ".join(" ".join(pages).split()).split("For want of room")[0]
    needed = ("patients", "curves_by", "ratios", "overview", "horizons", "follow_up", "equation")
    blocks = [block for one in report.sections if one.key in needed for block in one.blocks]
    titles = [block.title for block in blocks if isinstance(block, Grid)]
    assert len(titles) >= len(needed) and all(title in text for title in titles)


def test_unshortened_it_would_be_longer(report):
    assert len(pages_of(pdf_bytes(replace(report, spare=())))) > 8


def test_whatever_may_be_left_out_is_named_and_is_in_the_appendix(run, report):
    def titles(one):
        blocks = (block for section in one.sections for block in section.blocks)
        return {getattr(block, "title", "") for block in blocks}

    shortest = report.without(range(len(report.spare)))
    whole = build_report(study_of(run), run, Length.WITH_APPENDIX)
    assert titles(shortest) < titles(report) <= titles(whole) and not whole.spare
    note = shortest.sections[-1].blocks[-1].text
    for before, after in zip(report.sections[:-1], shortest.sections, strict=False):
        gone = [block for block in before.blocks if block not in after.blocks]
        assert all((block.title if after.blocks else before.title) in note for block in gone)


@pytest.mark.skipif(not shutil.which("lowriter"), reason="LibreOffice Writer is not installed")
def test_the_word_file_has_twelve_pages_and_the_nomogram(report, tmp_path):
    (path := tmp_path / "report.docx").write_bytes(docx_bytes(report))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["lowriter", profile, "--headless", "--convert-to", "pdf", path.name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert len(PdfReader(path.with_suffix(".pdf")).pages) <= 12
    assert "Nomogram" in [paragraph.text for paragraph in docx.Document(path).paragraphs]
