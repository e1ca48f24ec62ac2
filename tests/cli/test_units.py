import pytest

from tests.engine.making import patients


def test_a_predictor_in_a_tiny_unit_gives_the_same_answers(qapp, as_json, tmp_path):
    path, found = tmp_path / "ward.csv", []
    options = (
        *("--outcome", "outcome", "--models", "logistic,tree", "--folds", 3, "--repeats", 1),
        *("--regression", "--p-values", "--means", "--added", "marker", "--jobs", 1),
    )
    outputs = ("--appendix", "--pdf", tmp_path / "a.pdf", "--calculator", tmp_path / "a.xlsx")
    for unit, wanted in ((1, ()), (1e-170, outputs)):
        frame = patients(80)
        frame.assign(marker=frame["marker"] * unit).to_csv(path, index=False)
        result = as_json("compare", path, *options, *wanted)
        terms = result["regression"]["terms"]
        found.append(
            [
                *(model["metrics"]["auc"]["estimate"] for model in result["models"].values()),
                *(term[kind]["p"] for term in terms for kind in ("crude", "adjusted", "imputed")),
                result["added_value"]["p"],
            ]
        )
    assert found[1] == pytest.approx(found[0], rel=1e-6)
