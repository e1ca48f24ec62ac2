"""Adding and undoing cleaning steps."""

from dataclasses import replace

from clindesk.study.steps import step_news, with_step, without_step
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import KeepRows, Recipe, SetKind

OLDER, KIND = KeepRows("age", ">=", bound=60), SetKind("ward", "category")


def test_undo_takes_out_the_step_that_was_named_or_else_the_last():
    twin = replace(OLDER)
    recipe = with_step(with_step(with_step(Recipe(), OLDER), KIND), twin)
    assert without_step(recipe, OLDER).steps == (KIND, twin)


def test_the_news_names_the_step_and_the_rows_that_it_left(study):
    recipe = with_step(study.recipe, OLDER)
    cleaned = replace(study, recipe=recipe, table=build_table(study.sheet, recipe))
    text, added = step_news(study, cleaned)
    assert added is OLDER
    assert f"{len(cleaned.table)} rows, not 90" in text
    assert step_news(cleaned, study) == (f"Undone: {OLDER.describe()}", None)
    assert step_news(study, replace(study, recipe=Recipe(header_row=1))) == ("", None)
