"""A report is about one model: named on each figure, with one AUC, and nothing printed twice."""

import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from statsmodels.stats.multitest import multipletests

from clindesk.engine.analyses.added_value import add_reduced
from clindesk.engine.applying.apply import apply_model
from clindesk.engine.checks.verdicts import verdicts
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.data.timing import Timing
from clindesk.engine.data.wording import Wording
from clindesk.engine.metrics.estimates import estimate
from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.centres import centres_of
from clindesk.engine.results.gains import gain_over_score
from clindesk.engine.results.reporting import Reporting, TableOne
from clindesk.engine.results.score_card import score_card
from clindesk.jobs.job import Job
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.report.bedside.calculator import calculator_bytes
from clindesk.report.bedside.ward_card import card_report
from clindesk.report.blocks import Caution, Grid, Paragraph
from clindesk.report.document import build_report, terminal_sections
from clindesk.report.estimates import estimate_phrase, estimate_text
from clindesk.report.exports.run_json import run_json
from clindesk.report.exports.workbook import results_workbook
from clindesk.report.figures.shapes import Figure, Line, Plot
from clindesk.report.methods.paragraphs import MOST_WORDS, paragraphs
from clindesk.report.sections.findings import findings_section
from clindesk.report.sections.patients import patients_section
from clindesk.report.sections.usefulness import judge_decisions
from clindesk.report.view import Length, View
from clindesk.study.study import shared_model
from tests.engine.applying.clinic import patients, run_on, sheet_of, study_of

ROWS = 260


def columns():
    random, made = np.random.RandomState(5), patients(ROWS)
    ill = np.equal(made["disease"], "sì")
    return made | {
        "sex": random.randint(2, size=ROWS).tolist(),
        "site": random.choice(list("ABCDE"), ROWS).tolist(),
        "months": np.where(ill, random.randint(1, 40, ROWS), random.randint(10, 70, ROWS)).tolist(),
        "grade": np.where(ill, random.choice(["bad", "worse"], ROWS), "fine").tolist(),
    }


_USUAL = {"predictors": ("age", "glucose", "city", "sex")}
KINDS = {
    "diagnostic": {"changes": _USUAL},
    "score": {
        "changes": _USUAL | {"existing_scores": tuple(map(ExistingScore, ("glucose", "age")))}
    },
    "classes": {"outcome": "grade", "changes": _USUAL | {"positive": "bad"}},
    "prognostic": {"changes": _USUAL | {"timing": Timing("months", 24)}},
    "centres": {
        "changes": _USUAL | {"centre": "site"},
        "validation": Validation(LeaveOneCentreOut()),
    },
    "hold-out": {"changes": _USUAL, "validation": Validation(Holdout(0.4))},
}


@pytest.fixture(scope="module", params=KINDS)
def run(request, shared_pool):
    return run_on(
        shared_pool, columns(), ("logistic", "tree", "naive-bayes"), **KINDS[request.param]
    )


def sections_of(run, length=Length.SHORT, **reporting):
    run = replace(run, reporting=Reporting(**reporting))
    return {one.key: one for one in build_report(study_of(run), run, length).sections}


def printed_aucs(block, name):
    """Wherever the block gives an AUC beside that name: in a legend, a row or a table."""
    if isinstance(block, Plot):
        labels = (getattr(mark, "label", "") for mark in block.marks)
        yield from (one.partition("AUC ")[2] for one in labels if one.startswith(f"{name}: AUC"))
        if block.x.label == "AUC" and name in block.y.names:
            yield block.row_notes[block.y.names.index(name)]
    if isinstance(block, Grid) and "AUC" in block.header:
        yield from (row[block.header.index("AUC")] for row in block.rows if row[0] == name)


def test_each_model_has_one_auc_wherever_it_is_printed(run):
    found, view = Assessment(run.result), View(run, [run])
    report = sections_of(run)
    sections = [*report.values(), terminal_sections(view)[0]]
    if found.target.is_multiclass:  # its threshold is for one class, with that class's AUC
        sections = [one for one in sections if one.key != "threshold"]
    for key in run.result.evaluations:
        printed = [
            auc for one in sections for b in one.blocks for auc in printed_aucs(b, found.name(key))
        ]
        assert len(printed) >= 4 and set(printed) == {estimate_text("auc", found.auc(key))}
    quoted, text = found.auc(run.result.pick), repr(sections)
    assert set(re.findall(r"\(AUC [^)]*\)", repr(sections[0]))) >= {
        f"({estimate_phrase('auc', quoted)})"
    }
    assert estimate_text("auc", quoted) in repr(report["results"])
    assert run_json(view)["recommendation"]["expected"]["estimate"] == quoted.value
    assert shared_model(run, run.result.pick).auc == quoted
    assert found.name("selection") not in text


@pytest.mark.parametrize(
    ("run", "focus"), [("diagnostic", "naive-bayes"), ("prognostic", "logistic")], indirect=["run"]
)
def test_each_figure_names_its_model_and_is_printed_once(run, focus):
    found, drawn = Assessment(run.result), []
    sections = sections_of(run, Length.WITH_APPENDIX, focus=focus, subgroups=("sex",))
    assert ("equation" in sections) == (focus == "logistic")
    assert focus == "logistic" or "nomogram" not in sections
    for key in ("threshold", "calibration", "decision", "subgroups"):
        assert sections[key].model == focus
    for section in sections.values():
        for block in section.blocks:
            if section.model and isinstance(block, Grid | Figure):
                assert found.name(section.model).lower() in (block.title + block.caption).lower()
            if isinstance(block, Plot):
                lines = [
                    np.asarray(one.y).tobytes() for one in block.marks if isinstance(one, Line)
                ]
                drawn += [(block.title, *lines)] if lines else []
    assert len(drawn) == len(set(drawn)) > 4


@pytest.mark.parametrize("run", ["centres"], indirect=True)
def test_the_centres_are_those_of_the_model_that_is_named(run):
    found = Assessment(run.result)
    grid = next(one for one in sections_of(run)["centres"].blocks if isinstance(one, Grid))
    own = centres_of(found, run.result.pick).pooled["auc"].mean
    assert grid.rows[0][2] == estimate_text("auc", own)


def test_the_manuscript_has_short_paragraphs_and_every_caution(run):
    sections = sections_of(run, ratios=True)
    for key in ("methods", "results"):
        texts = [one.text for one in sections[key].blocks if isinstance(one, Paragraph)]
        assert len(texts) > 2 and max(len(text.split()) for text in texts) <= MOST_WORDS
    standing = findings_section(Assessment(run.result)).on_paper().blocks
    cautions = {one for one in standing if isinstance(one, Caution)}
    assert cautions and cautions <= set(sections["findings"].blocks)


def test_paragraphs_lose_no_word():
    text = " ".join(f"Sentence {n} has 0.5 of {'many ' * (n % 30)}words." for n in range(40))
    assert " ".join(one.text for one in paragraphs(text)) == text


def table_one(run, **wanted):
    found = Assessment(run.result, Reporting(table_one=TableOne(**wanted)))
    return patients_section(found).blocks[-1]


@pytest.mark.parametrize("run", ["diagnostic"], indirect=True)
def test_table_one_has_the_users_columns_in_their_order(run):
    rows = table_one(run, columns=("year", "patient", "age")).rows
    assert [row[0] for row in rows] == ["year", "age"]


@pytest.mark.parametrize("run", ["prognostic", "hold-out"], indirect=True)
def test_table_one_is_split_by_test_set_and_never_by_censoring(run):
    heads = [head.split("\n") for head in table_one(run, by_test_set=True).header if "\n" in head]
    tested = len(run.result.splits.tested)
    sizes = [ROWS] if run.result.target.timing else [ROWS, ROWS - tested, tested]
    assert [int(size.split()[0]) for _, size in heads] == sizes


def test_table_one_of_a_wide_table_keeps_age_sex_and_the_strongest(shared_pool):
    random, made = np.random.RandomState(0), columns()
    genes = {f"g{n}": random.randn(ROWS).round(2) for n in range(60)}
    genes["g57"] = genes["g57"] + np.equal(made["disease"], "sì")
    made |= {name: values.tolist() for name, values in genes.items()}
    run = run_on(shared_pool, made, changes={"predictors": tuple(genes)})
    names = {row[0].split(":")[0] for row in table_one(run).rows}
    assert {"age", "sex", "g57"} <= names and len(names) < 25


@pytest.mark.parametrize("run", ["diagnostic", "prognostic"], indirect=True)
def test_the_users_words_change_no_figure(run):
    words = (
        Wording("age", "Zage", "zyears"),
        Wording("city", "Ztown", names={"Lodi": "Zlodi"}),
        Wording("sex", "Zsex", names={"0": "Zfemale", "1": "Zmale"}),
        Wording("disease", "Zsick", names={"sì": "Zill"}),
    )
    asked = {"length": Length.WITH_APPENDIX, "ratios": True, "focus": "logistic"}
    plain, named = (sections_of(run, words=each, **asked) for each in ((), words))
    assert plain.keys() == named.keys()
    for key in ("patients", "ratios"):
        assert {"Zage", "zyears", "Zlodi", "Zmale"} <= set(re.findall(r"\w+", repr(named[key])))
    for key in plain.keys() - {"methods", "settings", "findings"}:
        before, after = (re.findall(r"\d\.\d+", repr(each[key])) for each in (plain, named))
        assert before == after, key
        assert "Lodi" not in repr(named[key]) and "sì" not in repr(named[key]), key


@pytest.mark.parametrize("run", ["score", "centres"], indirect=True)
def test_sentences_use_the_labels_and_the_command_the_files_own_names(run):
    names = ("age", "glucose", "site")
    words = (
        *(Wording(name, f"Z{at}") for at, name in enumerate(names)),
        Wording("disease", "Zsick", names={"sì": "Zill"}),
    )
    plain, named = sections_of(run), sections_of(run, words=words)
    assert named["methods"].blocks[-1] == plain["methods"].blocks[-1]
    assert not {*names} & {*re.findall(r"\w+", repr(named["summary"].blocks[:2]))}
    worded = View(replace(run, reporting=Reporting(words=words)), ())
    assert run_json(worded)["models"].keys() == run_json(View(run, ()))["models"].keys()


def test_the_cases_of_a_tiny_centre_are_not_printed_nor_left_to_subtraction(shared_pool):
    made = columns()
    made["site"][:4] = "FFFF"
    run = run_on(shared_pool, made, ("logistic",), **KINDS["centres"])
    sizes = np.unique(made["site"], return_counts=True)[1]
    ends = {sizes.min(), sizes.max(), ROWS - sizes.min(), ROWS - sizes.max()}
    sections = sections_of(run)
    assert {*map(int, re.findall(r"\d+", sections["patients"].blocks[0].caption))} == ends
    forest = next(block for block in sections["centres"].blocks if isinstance(block, Plot))
    drawn = [*map(int, re.findall(r"/(\d+)", " ".join(forest.y.names)))]
    assert len(drawn) == len(sizes) - 1 and sum(drawn) == ROWS


def test_named_runs_stand_side_by_side_whatever_their_rows(shared_pool):
    runs = [
        replace(run_on(shared_pool, patients(count)), reporting=Reporting(name=name))
        for count, name in ((120, "everyone"), (100, ""), (90, "adults"))
    ]
    sections = build_report(study_of(*runs), runs[0]).sections
    (grid,) = next(one for one in sections if one.key == "sensitivity").blocks
    assert [(row[0], row[2].split("/")[1], row[4]) for row in grid.rows] == [
        (
            run.reporting.name,
            str(len(run.result.dataset)),
            estimate_text("auc", Assessment(run.result).auc("logistic")),
        )
        for run in (runs[0], runs[2])
    ]
    results = " ".join(one.text for one in next(s for s in sections if s.key == "results").blocks)
    assert grid.rows[1][4] in results.partition("adults")[2]
    assert estimate_text("auc", Assessment(runs[1].result).auc("logistic")) not in results


def test_a_short_model_that_is_not_described_gets_a_few_words_and_no_second_auc(shared_pool):
    run = run_on(shared_pool, columns(), ("short", "logistic"), changes=_USUAL)

    def blocks(focus, length=Length.SHORT):
        return sections_of(run, length, focus=focus)["short-short"].blocks

    assert run.result.pick == "short"
    assert blocks("short")[0].text in repr(sections_of(run)["results"])
    assert {type(block) for block in blocks("logistic")} == {Paragraph}
    for whole in (blocks("short"), blocks("logistic", Length.WITH_APPENDIX)):
        assert {type(block) for block in whole} == {Paragraph, Plot, Grid}
        assert not re.search(r"\d\.\d\d \(\d", repr(whole[:2]))


def test_the_cards_risks_are_one_table(shared_pool):
    run = run_on(shared_pool, columns(), ("points",), changes=_USUAL)
    card = score_card(run.result.evaluations["points"].final)
    _, grid = (block for block in sections_of(run)["card"].blocks if isinstance(block, Grid))
    printed = {a: b for row in grid.rows for a, b in zip(row[::2], row[1::2], strict=True) if a}
    assert printed == {str(total): f"{risk:.1%}" for total, risk in card.risks.items()}


@pytest.mark.parametrize("run", ["diagnostic"], indirect=True)
def test_a_validation_with_its_update_draws_each_curve_once(run):
    shared, other = shared_model(run, "logistic"), sheet_of(columns() | patients(ROWS, 4, "Q"))
    report = ScoringOutputs(shared, apply_model(shared, other), recalibrate=True).report()
    plots = [one for each in report.sections for one in each.blocks if isinstance(one, Plot)]
    curves = [
        tuple(np.asarray(mark.y).tobytes() for mark in plot.marks if isinstance(mark, Line))
        for plot in plots
    ]
    assert len(curves) == len(set(curves)) == 4


@pytest.mark.parametrize("run", ["score"], indirect=True)
def test_differences_are_those_of_the_printed_aucs(run, shared_pool):
    pick = run.result.pick
    other = run.result.predictions("tree").risks  # a choice that went badly in every fold
    result = replace(run.result, selection=replace(run.result.selection, risks=other))
    result = add_reduced(result, pick, ["age"], Job(shared_pool))
    found, sections = Assessment(result), sections_of(replace(run, result=result))
    quoted, own = found.auc(pick).value, found.estimate(pick, "auc").value
    assert own - quoted > 0.03

    grid, plot = sections["added"].blocks[-2:]
    before, after, gain = (float(cell.split()[0]) for cell in grid.rows[0][1:])
    without = replace(result.predictions(pick), risks=result.reduced.risks)
    assert after == round(quoted, 3) and after - before == pytest.approx(gain, abs=0.0011)
    assert gain == round(own - estimate(without, "auc", 0.5).value, 3)
    assert plot.marks[-1].label.endswith(estimate_text("auc", found.auc(pick)))

    score = result.plan.roles.existing_scores[1].key
    over_score = gain_over_score(found, score).difference
    assert over_score == pytest.approx(quoted - found.auc(score).value)


@pytest.mark.parametrize("run", ["diagnostic"], indirect=True)
def test_a_picked_tree_is_described_with_the_quoted_auc(shared_pool, run):
    tree = run_on(shared_pool, columns(), ("tree", "knn"), changes=_USUAL, margin=0.5)
    choice = replace(tree.result.selection, risks=run.result.predictions("logistic").risks)
    tree = replace(tree, result=replace(tree.result, selection=choice))
    found = Assessment(tree.result)
    assert tree.result.pick == "tree" and found.auc("tree") != found.estimate("tree", "auc")
    assert estimate_phrase("auc", found.auc("tree")) in sections_of(tree)["tree"].blocks[0].text


@pytest.mark.parametrize("run", ["score"], indirect=True)
def test_a_score_is_not_shielded_by_the_classifiers_that_were_tried(run):
    found = Assessment(run.result)
    pairs = [gain_over_score(found, key) for key in run.result.score_risks]
    adjusted = multipletests([pair.p_unadjusted for pair in pairs], method="holm")[1]
    assert [pair.p for pair in pairs] == pytest.approx(adjusted) and min(adjusted) < 0.5


@pytest.mark.parametrize("run", ["diagnostic"], indirect=True)
def test_page_one_says_when_the_threshold_is_of_no_clear_use(run):
    low, high = verdicts(Assessment(run.result)).benefit.clear_range
    for risk, outside in ((low, False), (high + 0.01, True)):
        said = judge_decisions(
            Assessment(run.result, Reporting(risk=risk)), run.result.pick
        ).verdict
        assert said.count("%") == 2 + outside


def test_the_equation_and_the_ratios_share_their_reference(shared_pool):
    made = columns()
    made["city"] = ["Lodi"] * 100 + ["Cantù"] * 90 + ["Forlì"] * 70
    made["age"][:30] = [""] * 30  # so that Cantù is the commonest in the complete rows
    sections = sections_of(run_on(shared_pool, made, changes=_USUAL), ratios=True)
    for key in ("ratios", "equation"):
        grid = next(block for block in sections[key].blocks if isinstance(block, Grid))
        (reference,) = (row[0] for row in grid.rows if "reference" in repr(row))
        assert "Cantù" in reference


@pytest.mark.parametrize("run", ["diagnostic"], indirect=True)
@pytest.mark.parametrize("means", [False, True])
def test_a_line_of_table_one_keeps_to_one_number_of_decimals(run, means):
    for row in table_one(run, columns=("age", "glucose", "year"), means=means).rows:
        figures = re.findall(r"[\d.]+", " ".join(row[1:4]))
        assert len({len(figure.partition(".")[2]) for figure in figures}) == 1


def test_the_main_horizon_has_the_quoted_auc(shared_pool):
    changes = _USUAL | {"timing": Timing("months", 24, also_at=(12,))}
    run = run_on(shared_pool, columns(), ("cox", "tree"), changes=changes)
    choice = replace(run.result.selection, risks=run.result.predictions("tree").risks)
    run = replace(run, result=replace(run.result, selection=choice))
    found = Assessment(run.result)
    row = next(row for row in sections_of(run)["horizons"].blocks[-1].rows if row[0] == "AUC")
    assert row[-1] == estimate_text("auc", found.auc("cox"))
    assert row[-1] != estimate_text("auc", found.estimate("cox", "auc"))


def test_what_is_exported_of_a_model_has_the_users_words(shared_pool):
    made = columns()
    made["city"][:2] = ["Rareville"] * 2
    words = (
        Wording("age", "Zage"),
        Wording("city", "Ztown", names={"Lodi": "Zlodi", "Rareville": "Zrare"}),
        Wording("disease", "Zsick", names={"sì": "Zill"}),
    )
    run = run_on(shared_pool, made, ("logistic", "points"), changes=_USUAL)
    run = replace(run, reporting=Reporting(words=words, focus="logistic"))
    shared, found = shared_model(run, "logistic"), Assessment(run.result, run.reporting)

    def cells(content):
        sheets = openpyxl.load_workbook(io.BytesIO(content))
        return repr([list(sheet.values) for sheet in sheets])

    nomogram = sections_of(run, Length.WITH_APPENDIX, words=words, focus="logistic")["nomogram"]
    card = repr(card_report(shared_model(run, "points")))
    for text in (cells(calculator_bytes(shared)), card, repr(nomogram)):
        seen = set(re.findall(r"\w+", text))
        assert {"Zage", "Zlodi", "Zill"} <= seen
        assert not {"disease", "sì", "Lodi", "Rareville", "Zrare"} & seen
    assert "Zsick" in cells(calculator_bytes(shared)) and "Zsick" in card
    assert not {"sì", "Lodi"} & set(re.findall(r"\w+", cells(results_workbook(found))))
    assert "Rareville" not in repr(shared.anonymous)
    plain = shared_model(replace(run, reporting=Reporting()), "logistic")
    risks = [apply_model(each, sheet_of(columns())).risks for each in (shared, plain)]
    np.testing.assert_array_equal(*risks)
