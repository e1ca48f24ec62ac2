"""Predictors that the models would misread: by their empty cells, or as numbers that are codes."""

from clindesk.findings.definition import Asked, Caution, Finding
from clindesk.findings.remedies import AddSplines, AddStep, NameCodes, leaving_out
from clindesk.text import mark, percent, quoted, quoted_list, tr, trn


def _informative_missing(f: Finding) -> str:
    said = tr(
        "Whether {column} is empty predicts the outcome: {name} in {empty} of the rows where it "
        "is, against {filled} of the others. The results hold only where it is recorded with the "
        "same habits.",
        column=quoted(f.columns[0]),
        name=quoted(f.details["name"]),
        empty=percent(f.details["when_empty"]),
        filled=percent(f.details["when_filled"]),
    )
    if others := f.columns[1:]:
        said += " " + tr("The same goes for {columns}.", columns=quoted_list(others, 4))
    return said


def _coded(f: Finding) -> str:
    if "low" not in f.details:
        return f.filled(
            mark(
                "{column} is taken as a number, but its name suggests that its {count} values are "
                "codes. If they are, treat them as categories."
            )
        )
    return tr(
        "{column} is taken as a number, but the outcome goes up and down along its {count} values "
        "({name} in {low} to {high} of the rows). If they are codes, treat them as categories.",
        column=quoted(f.columns[0]),
        count=f.details["count"],
        name=quoted(f.details["name"]),
        low=percent(f.details["low"]),
        high=percent(f.details["high"]),
    )


INFORMATIVE_MISSING = Caution(
    "informative-missing",
    "warning",
    _informative_missing,
    remedies=lambda f: [leaving_out(f.columns)],
)
CODED_CATEGORY = Asked(
    "coded-category",
    "warning",
    _coded,
    remedies=lambda f: [
        AddStep(tr("Treat as categories"), "SetKind", (f.columns[0], "category")),
        NameCodes(tr("Name the categories…"), f.columns[0]),
    ],
    as_is=mark("They are amounts"),
)
POSSIBLE_CODES = Caution(
    "possible-codes",
    "note",
    lambda f: tr(
        "The few digits in {columns} are taken as amounts. If they are codes, name them.",
        columns=quoted_list(f.columns, 6),
    ),
    remedies=lambda f: [
        NameCodes(tr("Name “{column}”…", column=name[:20]), name) for name in f.columns[:2]
    ],
)
NON_LINEAR = Caution(
    "non-linear",
    "note",
    mark(
        "{classifier} did better than the regression (AUC {auc} against {other}), which takes "
        "{columns} as a straight line where the risk bends. With a spline, the regression may do "
        "as well and still give an equation."
    ),
    remedies=lambda f: [
        AddSplines(trn("Give it a spline", "Give them splines", len(f.columns)), f.columns)
    ],
)
