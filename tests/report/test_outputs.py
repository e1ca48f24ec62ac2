import json
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from clindesk.report.blocks import Grid, Paragraph, Section
from clindesk.report.exports.results import prediction_rows, result_json, result_sheets
from clindesk.report.exports.terminal import as_text


def types_in(value):
    inner = value.values() if type(value) is dict else value if type(value) is list else ()
    return {type(value)}.union(*map(types_in, inner))


def test_the_json_is_plain_and_the_sheets_are_rectangular(assessed, case):
    a = assessed(case, subgroups=("ward",))
    found = result_json(a)
    assert types_in(found) <= {dict, list, str, int, float, bool, type(None)}
    assert "my ward" not in json.dumps(found, allow_nan=False)
    for header, rows in (*result_sheets(a).values(), prediction_rows(a)):
        assert {len(row) for row in rows} == {len(header)}


def test_the_promised_keys(assessed):
    found = result_json(assessed("scores"))
    assert " ".join(found) == (
        "rows classes positive predictors models baseline selection recommendation comparisons "
        "findings"
    )
    assert list(found["models"]) == ["logistic", "tree", "marker", "age"]
    assert (
        " ".join(found["models"]["tree"])
        == "metrics confusion net_benefit threshold training_auc settings"
    )
    assert " ".join(found["selection"]) == "metrics confusion chosen final optimism"
    assert " ".join(found["comparisons"][-1]) == "a b difference low high p p_unadjusted verdict"
    assert " ".join(found["findings"][0]) == "code severity columns message"
    assert sum(found["selection"]["chosen"].values()) == 12


def test_undefined_is_null_and_whole_counts_are_integers(assessed):
    found = result_json(assessed("leave-one-out"))
    assert found["selection"] is None
    assert found["baseline"]["metrics"]["mcc"] == {"estimate": None, "low": None, "high": None}
    assert types_in(found["models"]["logistic"]["confusion"]) == {list, int}


def test_the_json_can_be_worked_out_from_the_predictions(assessed):
    a = assessed("usual")
    found, (header, rows) = result_json(a), prediction_rows(a)
    assert header == ("row", "model", "repeat", "fold", "outcome", "predicted", "risk")
    own = [row for row in rows if row[1] == "logistic"]
    model = found["models"]["logistic"]
    assert {row[0] for row in own} == set(range(2, 121))
    cells = Counter(row[4:6] for row in own)
    expected = [
        [cells[true, called] / 3 for called in found["classes"]] for true in found["classes"]
    ]
    assert np.allclose(model["confusion"], expected)
    folds = [[r for r in own if r[2:4] == (n, k)] for n in (1, 2, 3) for k in (1, 2, 3, 4)]
    aucs = [roc_auc_score([r[4] == "ill" for r in fold], [r[6] for r in fold]) for fold in folds]
    assert model["metrics"]["auc"]["estimate"] == pytest.approx(np.mean(aucs))
    gains = [(1 if row[4] == "ill" else -0.25) * (row[6] >= 0.2) for row in own]
    benefit = next(one for one in model["net_benefit"] if one["threshold"] == 0.2)
    assert benefit["estimate"] == pytest.approx(np.mean(gains))


def test_three_classes_have_a_risk_each_and_a_score_only_one(assessed):
    a = assessed("classes")
    header, rows = prediction_rows(a)
    assert header[6:] == ("risk_ill", "risk_well", "risk_worse")
    assert sum(rows[0][6:]) == pytest.approx(1)
    assert rows[-1][7:] == (None, None)
    assert list(result_json(a)["models"]["tree"]["per_class"]) == ["ill", "well", "worse"]


def test_a_wide_table_is_split_and_loses_no_cell():
    cells = tuple(f"value-number-{number}" for number in range(20))
    grid = Grid("", ("", *map(str, range(20))), (("name " * 40, *cells),))
    text = as_text([Section("", "Title", (grid, Paragraph("red \x1b[31m")))])
    assert max(map(len, text.splitlines())) <= 100
    assert set(cells) <= set(text.split())
    assert "\x1b" not in text
