"""Temporal validation: learn from the earlier patients, and test on the later ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.calendar import Calendar
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.resampling.scheme import Scheme, check_training, in_turn
from clindesk.engine.resampling.splits import UNUSED, Splits
from clindesk.text import InputError, mark, tr


@dataclass(frozen=True)
class LaterPatients(Scheme):
    """Tests on the rows from a date on. One with no date might lie on either side, so is unused."""

    split_at: str = ""  # as typed: the first date, month, year or number that is tested

    key = "later"
    name = mark("Later patients")
    help = mark(
        "Will it work next year? The model learns from the patients before a date or year, and "
        "is tested on those from then on."
    )
    one_test_set = True

    def sides(self, dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the earlier rows and of the later ones."""
        calendar = _calendar(dataset)
        if not self.split_at.strip():
            raise InputError(mark("Give the date or year from which to test."))
        moment = calendar.moment(self.split_at)
        return calendar.times < moment, calendar.times >= moment

    def splits_by(self, roles: Roles) -> str | None:
        return roles.date

    def check_against(self, dataset: Dataset) -> None:
        (earlier, later), calendar = self.sides(dataset), _calendar(dataset)
        if not (earlier | later).any():
            raise InputError(
                mark("“{column}” is empty in every row with an outcome. Choose another column."),
                column=calendar.column,
            )
        if not (earlier.any() and later.any()):
            ends = np.array([np.nanmin(calendar.times), np.nanmax(calendar.times)])
            first, last = calendar.labels(ends, "M")
            raise InputError(
                mark(
                    "Splitting at {moment} leaves all patients on one side: “{column}” runs from "
                    "{first} to {last}. Choose a value in between."
                ),
                moment=self.split_at,
                column=calendar.column,
                first=first,
                last=last,
            )
        check_training(dataset, earlier, later, tr("before {moment}", moment=self.split_at))
        if not dataset.target.outcomes[later].reach_horizon:
            raise InputError(
                mark(
                    "No patient from {moment} on was followed as far as the horizon. Split "
                    "earlier, or choose an earlier horizon."
                ),
                moment=self.split_at,
            )
        if len(np.unique(dataset.target.outcome[later])) < 2:
            raise InputError(
                mark(
                    "All patients from {moment} on have the same outcome, so nothing can be "
                    "tested on them. Split earlier."
                ),
                moment=self.split_at,
            )

    def deal(self, dataset: Dataset, inner_folds: int, random: np.random.RandomState) -> np.ndarray:
        earlier, later = self.sides(dataset)
        # A patient's side: tested, learnt from, or neither. Each has blocks of its own.
        sides = np.full(dataset.patient_count, 2)
        sides[dataset.patients[earlier]] = 0
        sides[dataset.patients[later]] = 1
        turn = in_turn(sides * len(dataset.target.classes) + dataset.strata, random)
        blocks = (sides * inner_folds + turn % inner_folds)[dataset.patients]
        learnt = earlier & (sides[dataset.patients] == 0)
        return np.array([[np.select([later, learnt], [0, -1], UNUSED), blocks]])

    def describe(self, dataset: Dataset, splits: Splits, rows: Callable[[int], str]) -> str:
        return tr(
            "temporal validation, learning from {earlier} with “{column}” before {moment} and "
            "testing on {later} from then on",
            earlier=rows(int((splits.folds[0] == -1).sum())),
            later=rows(len(splits.tested)),
            column=_calendar(dataset).column,
            moment=self.split_at,
        )

    def particulars(self, dataset: Dataset, splits: Splits) -> Iterator[str]:
        if (splits.folds[0, self.sides(dataset)[0]] == UNUSED).any():
            yield tr("The earlier rows of patients who were tested were left out of training.")
        yield tr("The final model was then fitted to the patients of both periods.")

    def fold_names(self, dataset: Dataset, splits: Splits) -> tuple[str, ...]:
        return (self.size(splits),)

    def size(self, splits: Splits | None) -> str:
        return f"≥ {self.split_at}" if self.split_at else ""


def _calendar(dataset: Dataset) -> Calendar:
    if dataset.calendar is None:
        raise InputError(mark("To test on later patients, choose the date column."))
    return dataset.calendar
