from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.resampling.validation import draw_splits
from clindesk.report.figures.splits import splits_figure
from tests.engine.making import table_of
from tests.engine.multicentre import by_centre, hospitals


def test_a_tiny_centre_is_not_named_and_the_axis_spans_every_row():
    table = table_of(hospitals((400, 300, 1)))
    plan = by_centre(table)
    dataset = build_dataset(table, plan.roles)
    figure = splits_figure(dataset, draw_splits(dataset, plan.validation), plan)
    assert {"H1", "H2", "H3"} & set(figure.y.names) == {"H1", "H2"}
    assert round(figure.x.high) == 701
