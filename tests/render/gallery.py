"""Blocks to draw: those of an ordinary report, and the worst that a user's table can cause."""

import numpy as np

from clindesk.report.blocks import (
    Bullets,
    Caution,
    Grid,
    Heading,
    Pages,
    Paragraph,
    Report,
    Section,
)
from clindesk.report.figures.shapes import (
    Axis,
    Band,
    Boxes,
    Line,
    Matrix,
    Node,
    Plot,
    Points,
    Rule,
    Style,
    Tree,
    Zone,
)

NAMES = (
    "Logistic regression", "Linear SVM", "RBF SVM", "Decision tree", "Random forest", "Perceptron",
    "Multilayer perceptron", "Nearest neighbours", "Nested choice", "wfns", "s100b",
)  # fmt: skip
MARKUP = "<b>x</b> & {0}"
SIGNS = "Età ≤ ≥ ± × µmol − – “sì” αβ final effect"
LONG = "Abcdefghi_" * 20
CAPTION = "Each symbol is an estimate, and its line the 95% interval. Further right is better."


def forest(names=NAMES[:8], title="AUC of each classifier"):
    auc = np.random.default_rng(1).uniform(0.72, 0.92, len(names))
    marks = [
        Points([a], [row], Style(row), x_ends=([a - 0.06], [a + 0.05])) for row, a in enumerate(auc)
    ]
    notes = tuple(f"{a:.2f} ({a - 0.06:.2f}–{a + 0.05:.2f})" for a in auc)
    marks.append(Rule(0.5, True, label="Guessing"))
    x, y = Axis("AUC, with 95% interval", 0.4, 1), Axis("", names=tuple(names))
    return Plot(title, CAPTION, x, y, tuple(marks), "rows", notes)


def curves(title="ROC curves", names=NAMES, patients=300, falling=False):
    rng, marks = np.random.default_rng(2), [Line([0, 1], [0, 1], label="Chance")]
    for index, name in enumerate(names):
        truth = rng.random(patients) < 0.45
        found = truth[np.argsort(-(rng.normal(size=patients) + truth * (2 - index / 8)))]
        x, y = np.cumsum(~found) / (~found).sum(), np.cumsum(found) / found.sum()
        if falling:
            x, y = y, np.cumsum(found) / np.arange(1, patients + 1)
        marks.append(Line(x, y, Style(index), name))
    x = Axis("False alarms (1 − specificity)", 0, 1, percent=True)
    return Plot(title, CAPTION, x, Axis("Cases found (sensitivity)", 0, 1), tuple(marks), "half")


def matrix(names=("healthy", "disease"), title="Confusion matrix", key="counts"):
    counts = np.random.default_rng(3).integers(0, 25, (len(names),) * 2) + 110 * np.eye(len(names))
    shares = counts / counts.sum(axis=1, keepdims=True)
    texts = tuple(
        tuple(f"{n:.0f}\n{share:.0%}" for n, share in zip(*row, strict=True))
        for row in zip(counts, shares, strict=True)
    )
    x, y = Axis("Predicted", names=tuple(names)), Axis("True class", names=tuple(names))
    return Matrix(title, "Click a cell to list its patients.", x, y, shares, texts, key)


def heat_map():
    shades = np.random.default_rng(4).random((4, 6))
    shades[0, 0] = np.nan
    texts = tuple(tuple("" if np.isnan(v) else f"{v:.2f}" for v in row) for row in shades)
    x = Axis("C", names=("0.01", "0.1", "1", "10", "100", "1000"))
    y = Axis("γ", names=("0.001", "0.01", "0.1", "1"))
    return Matrix("Search", CAPTION, x, y, shades, texts)


def histogram(shuffles=999):
    counts, edges = np.histogram(np.random.default_rng(5).normal(0.5, 0.04, shuffles), 24)
    bars = Boxes(edges[:-1], edges[1:], 0 * counts, counts, label="Shuffled outcomes")
    marks = (bars, Rule(0.9, True, Style(0), "Real outcome"))
    return Plot("Permutation test", CAPTION, Axis("AUC"), Axis("Shuffles"), marks)


def validation_curve():
    x = np.logspace(-4, 3, 12)
    test, train = 0.9 - 0.012 * np.log10(x) ** 2, 1 - 0.3 / (1 + 30 * x**0.6)
    marks = (
        Zone(1e-4, 0.01, "Too simple (underfitting)", Style(4)),
        Zone(300, 1e3, "Too flexible (overfitting)", Style(1)),
        Band(x, test - 0.03, test + 0.03, Style(0)),
        Line(x, test, Style(0), "New patients", symbols=True),
        Line(x, train, Style(1), "Training patients", symbols=True),
        Points([1], [0.8], Style(2), "Chosen", y_ends=([0.76], [0.84]), hollow=True),
    )
    return Plot("Validation curve", CAPTION, Axis("C", log=True), Axis("AUC"), marks)


def splits():
    rows = np.arange(10)
    marks = (
        Boxes(0 * rows, 0 * rows + 300, rows - 0.35, rows + 0.35, Style(None, True), "Training"),
        Boxes(30 * rows, 30 * rows + 30, rows - 0.35, rows + 0.35, Style(0), "Test"),
    )
    y = Axis("", names=tuple(f"Fold {row + 1}" for row in rows))
    return Plot("The splits", "", Axis("Patients", 0, 300), y, marks, "rows")


def tree(leaves, question="cholesterol ≤ 245.5"):
    rng, numbers = np.random.default_rng(6), iter(range(1, leaves + 1))

    def grow(count, branch):
        share = float(rng.random())
        details = (f"{7 * count} patients", f"disease {share:.0%}", "Gini 0.42")
        if count == 1:
            return Node((f"leaf {next(numbers)}.", *details), (1 - share, share), branch)
        left = min(max(1, round(count * rng.uniform(0.25, 0.75))), count - 1)
        children = (grow(left, "yes"), grow(count - left, "no"))
        return Node((question, *details), (1 - share, share), branch, children)

    return Tree(f"Tree of {leaves} leaves", CAPTION, ("healthy", "disease"), grow(leaves, ""))


def grid(rows=6, columns=4, title="Measures"):
    header = ("Classifier", *(f"Measure {column}." for column in range(1, columns)))
    body = tuple(
        (f"{NAMES[row % 11]} r{row}.", *(f"0.{60 + c} (0.84–0.94)" for c in range(1, columns)))
        for row in range(rows)
    )
    return Grid(title, header, body, CAPTION, row_help=(f"About {MARKUP}",) * rows)


def by_hospital():
    header = ("", "All", *(f"Hospital {n}\n120 patients" for n in range(8)), "Missing", "SMD")
    rows = (("Body mass index", *["26.8 (24.1–29.6)"] * 9, "20", "0.31"),)
    return Grid("By hospital", header, rows)


def summary():
    return (
        Paragraph(
            "Logistic regression separates “disease” from the rest well (AUC 0.90, 95% CI "
            "0.84–0.94). No other classifier is clearly better.",
            lead=True,
        ),
        Paragraph("There were 303 patients and 13 predictors, checked by cross-validation. " * 3),
        forest(),
        grid(),
        Heading("Cautions"),
        Caution("“gos6” gives the outcome away. Leave it out and run again. " * 3, "serious"),
        Caution("There are too few cases for so many predictors."),
        Caution("6 rows have empty cells, which were filled in.", "note"),
        Bullets((SIGNS, MARKUP)),
        Paragraph("For research only.", small=True),
    )


def plots():
    pair = (curves(), curves("Precision and recall", NAMES[:6], falling=True))
    matrices = (matrix(), matrix(("low", "middle", MARKUP), "Three classes"))
    return (*pair, *matrices, histogram(), validation_curve(), heat_map(), splits(), tree(4))


def extremes():
    odd = (LONG, MARKUP, SIGNS)
    bars = Boxes([-0.4, 0.6], [0.4, 1.4], [0, 0], [-3, 2], Style(2), LONG)
    nothing = (Line([], []), Points([np.nan], [np.inf]), Band([1], [np.nan], [2]))
    return (
        Heading(LONG),
        Caution(LONG),
        grid(5, 15, "Fifteen columns"),
        Grid(LONG, odd, (odd, ("=1+1", "word " * 60, "")), LONG),
        forest((*odd, *(f"predictor {n}." for n in range(47))), "Fifty rows"),
        matrix(tuple(f"diagnosis {n}" for n in range(20)), "Twenty classes"),
        matrix(odd, MARKUP),
        curves(LONG, odd),
        Plot("Bars", "", Axis(LONG, names=odd), Axis(LONG), (bars,)),
        Plot("Nothing", "", Axis("x", log=True), Axis("y"), nothing),
        tree(39),
        tree(3, LONG),
    )


def report(*sections):
    footer = "For research only. ClinDesk is not a medical device."
    return Report("Predicting heart disease", "A. Author · 2026", footer, sections)


def full_report():
    where = (("Plots", Pages(("plots", "absent"))), ("Nowhere", Pages(("absent",))))
    return report(
        Section("summary", "Summary", summary()),
        Section("plots", "Performance", plots()),
        Section("extremes", "Extremes", extremes()),
        Section("index", "Checklist", (Grid("Where", ("Item", "Page"), where),)),
    )
