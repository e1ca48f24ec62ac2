"""What matters to a model: its Shapley values (SHAP) in words, figures and JSON."""

from collections.abc import Iterator
from typing import Any

from clindesk.engine.data.background import INVENTED
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import diagnostics_of
from clindesk.engine.results.shapley.summary import Explanation, Profile
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.figures.explanation import riskiest_value, shape_plots, summary_plot
from clindesk.report.figures.shapes import Style
from clindesk.report.figures.styles import style_of
from clindesk.report.phrases import focus_first
from clindesk.text import listing, number, percent, quoted, tr, trn

_MOST_NAMED = 3
_SHAPES, _SHAPES_IN_BRIEF = 6, 2
_VISIBLE = 0.0005  # a smaller effect prints as 0.0


def explained(assessment: Assessment) -> dict[str, Explanation]:
    """The explanations that the run holds, by classifier, the one in focus first."""
    if not (parts := assessment.result.diagnostics):
        return {}
    keys = focus_first(assessment)
    return {key: part for key in keys for part in diagnostics_of(parts, Explanation, key)}


def explanation_section(
    assessment: Assessment, key: str, brief: bool = False, table: bool = True
) -> Section:
    """A classifier's SHAP effects. Empty until it has been explained."""
    blocks: tuple[Block, ...] = ()
    if part := explained(assessment).get(key):
        model, style = assessment.result.evaluations[key].final, style_of(assessment, key)
        blocks = tuple(
            explanation_blocks(model, part, assessment.target.detected, style, brief, table)
        )
        if part.rows < len(assessment.result.dataset):
            sample = tr("The effects come from a random sample of {rows} rows.", rows=part.rows)
            blocks += (Paragraph(sample, small=True),)
    title = tr("What matters? (SHAP)")
    if len(explained(assessment)) > 1:
        title = f"{assessment.name(key)}: {title}"
    return Section(f"explanation-{key}", title, blocks, model=key)


def explanation_blocks(
    model: Model, part: Explanation, detected: str, style: Style, brief: bool, table: bool
) -> Iterator[Block]:
    """The sentence and plots of SHAP effects. With `table`, their figures as text too."""
    strong = part.columns[part.mean_effects >= _VISIBLE]
    if not len(strong):
        yield Paragraph(tr("No predictor moves this model's risks."), lead=True)
        return
    yield Paragraph(
        tr(
            "The risks depend most on {predictors}.",
            predictors=listing(
                quoted(model.predictors[at].shown_name) for at in strong[:_MOST_NAMED]
            ),
        ),
        lead=True,
    )
    if any(profile.density.any() for profile in part.profiles):
        yield summary_plot(model, part, model.risk_name(detected))
    yield from shape_plots(model, part, style, _SHAPES_IN_BRIEF if brief else _SHAPES)
    if table:
        yield _grid(model, part)
    yield Paragraph(" ".join(_notes(model, part)), small=True)


def _grid(model: Model, part: Explanation) -> Grid:
    rows = (
        (
            model.predictors[at].shown_name,
            _direction(model.predictors[at], profile),
            number(100 * size, 1),
        )
        for at, size, profile in zip(part.columns, part.mean_effects, part.profiles, strict=False)
    )
    header = (tr("Predictor"), tr("The risk is higher with"), tr("Mean effect (points)"))
    return Grid(tr("The strongest predictors"), header, tuple(rows), text_columns=2)


def _direction(predictor: Predictor, profile: Profile) -> str:
    if len(profile.stretches) < 2:
        return tr("too few patients to say")
    if predictor.levels or predictor.two_values:
        return riskiest_value(predictor, profile)
    directions = {1: tr("higher values"), -1: tr("lower values"), 0: tr("no single direction")}
    return directions[profile.trend]


def not_a_cause() -> str:
    return tr(
        "This is association, not cause: it shows how the model works out a risk, not what would "
        "happen if a predictor were changed."
    )


def _notes(model: Model, part: Explanation) -> Iterator[str]:
    yield tr(
        "Each patient's effects add up to their risk, less the average of {baseline}.",
        baseline=percent(part.baseline, 1),
    )
    yield not_a_cause()
    yield tr("Predictors that carry the same information share their effect.")
    if unused := len(model.predictors) - len(part.columns):
        yield trn(
            "{n} predictor that the model never uses is not listed.",
            "{n} predictors that the model never uses are not listed.",
            unused,
        )


def explanation_method(assessment: Assessment) -> str:
    """The methods' sentences on SHAP. Empty if nothing was explained."""
    if (part := next(iter(explained(assessment).values()), None)) is None:
        return ""
    how = tr("They were computed exactly.")
    if part.orderings:
        how = tr(
            "They were estimated from {n} orderings of the predictors, in antithetic pairs.",
            n=part.orderings,
        )
    what = tr(
        "The final model's risks were explained by interventional Shapley values (SHAP), one for "
        "each predictor, against {n} invented patients with the training patients' distributions.",
        n=INVENTED,
    )
    return f"{what} {how}"


def explanation_json(model: Model, part: Explanation) -> dict[str, Any]:
    """The mean SHAP effects as JSON: shares of risk, from 0 to 1."""
    pairs = zip(part.columns.tolist(), part.mean_effects.tolist(), strict=True)
    return {
        "model": part.key,
        "rows": part.rows,
        "baseline": part.baseline,
        "exact": not part.orderings,
        "predictors": [
            {"column": model.predictors[at].name, "mean_effect": size} for at, size in pairs
        ],
    }


def run_explanation_json(assessment: Assessment) -> dict[str, Any]:
    """The key `explanation`, if the run holds one."""
    for key, part in explained(assessment).items():
        return {"explanation": explanation_json(assessment.result.evaluations[key].final, part)}
    return {}
