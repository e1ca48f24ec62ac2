"""A reader with the printed page and a calculator gets the model's risks."""

import math
import re

import numpy as np
import pytest

from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.form import form_fields, typed_number
from clindesk.engine.applying.patient import patient_findings
from clindesk.engine.data.curves import Curve
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.spec.plan import Options
from clindesk.report.bedside.equation import equation_rows, equation_section
from clindesk.report.blocks import Grid
from clindesk.study.study import shared_model
from clindesk.tables.cleaning.recipe import DeclareMissing, NameLevels
from clindesk.text import InputError
from tests.engine.applying.clinic import patients, run_on, sheet_of


def by_hand(rows, patient):
    """Each class's risk, following the printed instructions. A row starts with its term's name."""
    scores, usual = np.array([figure(cell) for cell in rows[0][1:-1]]), {}

    def worked_out(term, if_empty):
        name = next(name for name in sorted(patient, key=len, reverse=True) if name in term)
        value = usual.setdefault(name, if_empty) if patient[name] == "" else patient[name]
        if term.endswith("= not known"):
            return patient[name] == ""
        if " = " in term:
            return term.removesuffix(" (reference)").strip("()") == f"{name} = {value}"
        sum_ = term.replace("−", "-").replace("³", "**3").replace(name, "x")
        sum_ = re.sub(r"x \[(.+?)(?:–| to )(.+?)]", r"min(max(x, \1), \2)", sum_)
        return eval(sum_, {"x": figure(value), "ln": math.log})

    for term, *weights, if_empty in rows[1:]:
        value = math.prod(worked_out(part, if_empty) for part in term.split(" × "))
        scores += np.array([figure(weight) for weight in weights]) * value
    if len(scores) == 1:
        risk = 1 / (1 + math.exp(-scores[0]))
        return [1 - risk, risk]
    return np.exp(scores) / np.exp(scores).sum()


def figure(cell):
    return float(str(cell).replace("−", "-"))


def printed(model, against=None):
    [grid] = [
        block
        for block in equation_section(model, against=against).blocks
        if isinstance(block, Grid)
    ]
    return grid.rows


def assert_the_page_gives_the_risks(shared, against=None):
    new = patients(30, seed=1)
    new["city"][0] = ""
    found = [by_hand(printed(shared.model, against), patient) for patient in each_patient(new)]
    np.testing.assert_allclose(found, apply_model(shared, sheet_of(new)).risks, atol=1e-4)


def each_patient(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@pytest.mark.parametrize("outcome", ["disease", "city"])
@pytest.mark.parametrize("options", [Options(), Options(select=2), Options(select=3, pca=2)])
def test_the_printed_equation_gives_the_risks(one_worker, outcome, options):
    shared = shared_model(
        run_on(one_worker, patients(), outcome=outcome, options=options), "logistic"
    )
    assert_the_page_gives_the_risks(shared)


def test_so_it_does_with_curves_an_indicator_and_a_chosen_reference(one_worker):
    curves = (Curve("age", knots=4), Curve("glucose", True, 3), Curve("year", knots=5))
    run = run_on(
        one_worker,
        patients(200),
        ("logistic", "lasso"),
        (NameLevels("city", reference="Lodi"),),
        changes={"curves": curves, "missing": MISSING_RULES["indicator"]},
    )
    for key in run.result.evaluations:
        shared = shared_model(run, key)
        assert_the_page_gives_the_risks(shared)
        weights = {row[0]: figure(row[1]) for row in printed(shared.model)}
        assert weights["city = Lodi (reference)"] == 0 != weights["city = Forlì"]
        assert_the_page_gives_the_risks(shared, {"city": "Forlì"})
        moved = {row[0]: figure(row[1]) for row in printed(shared.model, {"city": "Forlì"})}
        assert moved["city = Lodi"] == pytest.approx(-weights["city = Forlì"], 1e-3)


def test_so_it_does_with_its_own_shapes_and_interactions(one_worker):
    columns, random = patients(500), np.random.default_rng(0)
    columns["year"] = random.lognormal(7.6, 1, 500).round(2).tolist()  # any skewed marker
    odd = abs(np.array(columns["age"], float) - 60) > 12
    columns["disease"] = np.where(odd, "sì", columns["disease"]).tolist()
    pairs = (("age", "city"), ("glucose", "year"))
    run = run_on(one_worker, columns, ("logistic", "lasso"), changes={"interactions": pairs})
    names = " ".join(row[0] for row in printed(shared_model(run, "logistic").model))
    assert all(part in names for part in ("ln(year [", "max(age [", "] × (city = ", "] × ln("))
    for key in run.result.evaluations:
        assert_the_page_gives_the_risks(shared_model(run, key), {"city": "Forlì"})


def test_an_equation_too_long_to_print_is_exported_whole(one_worker):
    genes = np.random.RandomState(0).lognormal(size=(2000, 24)).round(3)
    columns = {f"gene {at}": cells for at, cells in enumerate(genes.tolist())}
    run = run_on(one_worker, columns | {"disease": ["no", "sì"] * 12})
    model = run.result.evaluations["logistic"].final
    [block] = equation_section(model).blocks
    assert "2000 terms" in block.text
    _, (constant, *rows) = equation_rows(model)
    rows = [(name, weight, if_empty) for name, _, weight, if_empty in (constant, *rows)]
    found = by_hand(rows, {name: cells[0] for name, cells in columns.items()})
    np.testing.assert_allclose(found, model.risks(genes.T[:1])[0], atol=1e-12)


def test_typed_numbers(one_worker):
    run = run_on(one_worker, patients(), steps=(DeclareMissing("age", ("999",)),))
    shared = shared_model(run, "logistic")
    typed = ("61,5", " 61.5 ", "1.234", "1.234,5", "-0,5")
    assert [typed_number(shared, form_fields(shared)[0], text) for text in typed] == [
        61.5,
        61.5,
        1.234,
        1234.5,
        -0.5,
    ]
    assert all(
        math.isnan(typed_number(shared, form_fields(shared)[0], text))
        for text in ("", "n.d.", "999,0")
    )
    with pytest.raises(InputError, match=r"could be 1\.234 or 1234"):
        typed_number(shared, form_fields(shared)[0], "1,234")
    for text in ("sixty", "6 1", "inf", "61 kg", "1e999"):
        with pytest.raises(InputError, match="not a plain number"):
            typed_number(shared, form_fields(shared)[0], text)


def test_one_patient_gets_the_warnings_of_a_table(trained):
    def found(*x):
        shared = shared_model(trained, "logistic")
        return {(f.code, *f.columns) for f in patient_findings(shared, np.array(x))}

    assert found(60, 110, 2020, 0) == set()
    assert found(99, 6.1, np.nan, 0) == {
        ("value-outside-range", "age"),
        ("value-outside-range", "glucose"),
        ("value-unit", "glucose"),
        ("left-empty", "year"),
    }
