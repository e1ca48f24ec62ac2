"""What a model is, and what a file of it would give away."""

from collections.abc import Iterator

from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.report.applying.wording import cautions, decision_rule, origin
from clindesk.report.blocks import Block, Bullets, Caution, Paragraph
from clindesk.report.phrases import RESEARCH_USE, joined
from clindesk.text import listing, quoted, tr, trn


def research_use() -> str:
    """The notice that goes with every output."""
    return tr(RESEARCH_USE)


def model_blocks(shared: SharedModel) -> Iterator[Block]:
    """What a model is, where it came from and what to beware of."""
    predictors = shared.model.predictors
    yield Paragraph(joined(*origin(shared)))
    yield from cautions(shared.caveats)
    needs = trn(
        "It uses {n} predictor: {columns}.",
        "It uses {n} predictors: {columns}.",
        len(shared.used),
        columns=listing((quoted(predictors[at].shown_name) for at in shared.used), 30),
    )
    yield Bullets((needs, decision_rule(shared), *(step.describe() for step in shared.steps)))


def disclosures(shared: SharedModel) -> Iterator[Caution]:
    """What the user should know before a model's file leaves the hospital."""
    model = shared.model
    if model.classifier.traits.keeps_rows:
        yield Caution(
            tr(
                "This model contains patient data. It is made of {count} of your {total} rows, "
                "from which each one's values and outcome can be read back. Share it only as you "
                "would share the table.",
                count=len(model.arrays["support"]),
                total=shared.cohort.rows,
            ),
            "serious",
        )
    pairs = zip(model.predictors, shared.anonymous.model.predictors, strict=True)
    if rare := [quoted(own.name) for own, public in pairs if own.levels != public.levels]:
        yield Caution(
            tr(
                "In {columns}, a category of fewer than {least} patients is not named in what is "
                "exported, which treats it as never seen. To keep such categories, merge them or "
                "give them names of your own, and run again.",
                columns=listing(rare),
                least=FEWEST_PATIENTS,
            )
        )
