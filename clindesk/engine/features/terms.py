"""Terms: the columns that predictors become before a classifier sees them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import ClassVar, Self

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.rounding import rounded_out
from clindesk.engine.features.arithmetic import Steps, as_formula, in_words, worked_out
from clindesk.engine.features.splines import cube_weights, place_knots
from clindesk.text import compact, decimal_mark, span, tr


@dataclass(frozen=True)
class Term(ABC):
    """One column, worked out from one predictor or more."""

    standardised: ClassVar[bool] = True
    sees_gaps: ClassVar[bool] = False  # is given the values before empty cells are filled

    @property
    @abstractmethod
    def predictors(self) -> tuple[int, ...]:
        """The positions of those that it reads."""

    @abstractmethod
    def at(self, values: Mapping[int, np.ndarray] | np.ndarray) -> np.ndarray:
        """Its value in each row. `values` is indexed by predictor, as `x.T` is."""

    @abstractmethod
    def label(self, predictors: Sequence[Predictor]) -> tuple[str, str]:
        """Its name in an equation, and its category if it stands for one."""

    @abstractmethod
    def in_sheet(self, cells: Mapping[int, str]) -> str:
        """Its formula in a spreadsheet, given the cell that holds each predictor."""

    def name(self, predictors: Sequence[Predictor]) -> str:
        """Its label in one piece, such as "sex = male"."""
        return " = ".join(filter(None, self.label(predictors)))

    def spelt_out(self) -> dict["Term", float]:
        """This term as a weighted sum of terms that need no definition."""
        return {self: 1.0}


@dataclass(frozen=True)
class Single(Term):
    """A term of one predictor."""

    predictor: int  # its position

    @property
    def predictors(self) -> tuple[int, ...]:
        return (self.predictor,)

    @property
    def logged(self) -> bool:
        """Whether it is a logarithm."""
        return False

    @classmethod
    @abstractmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        """Rows × terms, from each one's own predictor. A kind's terms go together, for speed."""

    def of(self, values: np.ndarray) -> np.ndarray:
        """This term alone, at these values of its predictor."""
        return self.transform([self], values[:, None])[:, 0].astype(float)

    @abstractmethod
    def describe(self, predictor: Predictor) -> tuple[str, str]:
        """Its `label`, from its own predictor."""

    @abstractmethod
    def formula(self, cell: str) -> str:
        """What `transform` does, as a formula for a spreadsheet with the value in that cell."""

    def at(self, values: Mapping[int, np.ndarray] | np.ndarray) -> np.ndarray:
        return self.of(values[self.predictor])

    def label(self, predictors: Sequence[Predictor]) -> tuple[str, str]:
        return self.describe(predictors[self.predictor])

    def in_sheet(self, cells: Mapping[int, str]) -> str:
        return self.formula(cells[self.predictor])


@dataclass(frozen=True)
class Number(Single):
    """A measurement as it stands."""

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        return values

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        if predictor.two_values == (0, 1):  # its weight is added or not, like a category's
            return predictor.title, predictor.value_text(1)
        if predictor.two_values:
            low, high = (compact(value, 12) for value in predictor.two_values)
            return tr("{name}, {low} or {high}", name=predictor.title, low=low, high=high), ""
        return predictor.title, ""

    def formula(self, cell: str) -> str:
        return cell


@dataclass(frozen=True)
class Category(Single):
    """1 for the rows in one category, and 0 for the others."""

    level: int
    standardised = False

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        return values == [term.level for term in terms]

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return predictor.title, predictor.levels[self.level]

    def formula(self, cell: str) -> str:
        return f"IF({cell}={self.level},1,0)"


@dataclass(frozen=True)
class Log(Single):
    """The natural logarithm of a measurement."""

    lowest: float  # of the training rows; stands in for a later value that has no logarithm

    @property
    def logged(self) -> bool:
        return True

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        return np.log(np.where(values > 0, values, [term.lowest for term in terms]))

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return f"ln({predictor.title})", ""

    def formula(self, cell: str) -> str:
        return f"LN({cell})"


@dataclass(frozen=True)
class Held(Single):
    """A measurement held within limits, so that no stray value swings a risk, or its logarithm."""

    low: float
    high: float
    shift: float | None = None  # is added before the logarithm; None if there is no logarithm

    @property
    def logged(self) -> bool:
        return self.shift is not None

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        held = values.clip([term.low for term in terms], [term.high for term in terms])
        if logged := [at for at, term in enumerate(terms) if term.shift is not None]:
            held[:, logged] = np.log(held[:, logged] + [terms[at].shift for at in logged])
        return held

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        name = f"{predictor.title} [{span(compact(self.low, 15), compact(self.high, 15))}]"
        if self.shift is None:
            return name, ""
        return f"ln({name} + {compact(self.shift, 15)})" if self.shift else f"ln({name})", ""

    def formula(self, cell: str) -> str:
        held = f"MIN(MAX({cell},{self.low!r}),{self.high!r})"
        return held if self.shift is None else f"LN({held}+{self.shift!r})"


@dataclass(frozen=True)
class Cube(Single):
    """The cube of how far another term lies above a knot, and 0 below it."""

    base: Number | Log | Held
    knot: float

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        above = [term.base.of(own) - term.knot for term, own in zip(terms, values.T, strict=True)]
        return np.maximum(np.column_stack(above), 0) ** 3

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        name, _ = self.base.describe(replace(predictor, unit=""))
        sign, comma = "+" if self.knot < 0 else "−", ";" if decimal_mark() == "," else ","
        return f"max({name} {sign} {compact(abs(self.knot), 15)}{comma} 0)³", ""

    def formula(self, cell: str) -> str:
        return f"MAX({self.base.formula(cell)}-({self.knot!r}),0)^3"


@dataclass(frozen=True)
class Spline(Single):
    """One of the bends that a restricted cubic spline adds to a straight term."""

    base: Number | Log | Held  # that term, on whose scale the knots lie
    knots: tuple[float, ...]
    index: int  # from 0 to len(knots) − 3
    less: tuple[float, ...] = ()  # times the straight term and each earlier bend are taken off

    def _weights(self) -> list[float]:
        """The weight of the straight term, and then of the cube at each knot."""
        cubes = cube_weights(self.knots, self.index)
        if not self.less:
            return [0.0, *cubes]
        for index, share in enumerate(self.less[1:]):
            earlier = cube_weights(self.knots, index)
            cubes = [own - share * other for own, other in zip(cubes, earlier, strict=True)]
        return [-self.less[0], *cubes]

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        bases, kinds = np.empty(values.shape), {type(term.base) for term in terms}
        for kind in kinds:
            own = [at for at, term in enumerate(terms) if type(term.base) is kind]
            place = own if len(kinds) > 1 else slice(None)
            bases[:, place] = kind.transform([terms[at].base for at in own], values[:, place])  # type: ignore[misc]
        # A spline with fewer knots than another has no weight on the spare ones.
        knots = zip_longest(*(term.knots for term in terms), fillvalue=0.0)
        straight, *cubes = zip_longest(*(term._weights() for term in terms), fillvalue=0.0)
        columns, above, cube = bases * straight, np.empty_like(bases), np.empty_like(bases)
        for knot, weights in zip(knots, cubes, strict=True):  # in place, since these are large
            np.maximum(np.subtract(bases, knot, out=above), 0, out=above)
            np.square(above, out=cube)
            cube *= above
            cube *= weights
            columns += cube
        return columns

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return f"S{self.index + 1}({predictor.shown_name})", ""

    def formula(self, cell: str) -> str:
        cubes, cells = self.spelt_out().items(), {self.predictor: cell}
        return "+".join(f"({weight!r})*{cube.in_sheet(cells)}" for cube, weight in cubes)

    def spelt_out(self) -> dict[Term, float]:
        cubes = (Cube(self.predictor, self.base, knot) for knot in self.knots)
        return dict(zip((self.base, *cubes), self._weights(), strict=True))


@dataclass(frozen=True)
class Empty(Single):
    """1 where the predictor's cell is empty, and 0 elsewhere."""

    standardised = False
    sees_gaps = True

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        return np.isnan(values)

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return predictor.title, tr("not known")

    def formula(self, cell: str) -> str:
        return f'IF({cell}="",1,0)'


@dataclass(frozen=True)
class Typed(Single):
    """Whatever a published equation makes of a measurement, such as a power or a cut-off."""

    steps: Steps

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        pairs = zip(terms, values.T, strict=True)
        return np.column_stack([worked_out(term.steps, own) for term, own in pairs])

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return in_words(self.steps, predictor.shown_name), ""

    def formula(self, cell: str) -> str:
        return as_formula(self.steps, cell)


@dataclass(frozen=True)
class Product(Term):
    """Two predictors' terms multiplied: a column of their interaction."""

    first: Single
    second: Single
    # Each is measured from here, and the constant that this adds is left out. From their means,
    # the product hardly overlaps with them, and a penalty on it leaves their own effects alone.
    origins: tuple[float, float] = (0.0, 0.0)

    @property
    def predictors(self) -> tuple[int, ...]:
        return self.first.predictor, self.second.predictor

    def at(self, values: Mapping[int, np.ndarray] | np.ndarray) -> np.ndarray:
        (a, b), first, second = self.origins, self.first.at(values), self.second.at(values)
        return (first - a) * (second - b) - a * b

    def label(self, predictors: Sequence[Predictor]) -> tuple[str, str]:
        names = (
            f"({term.name(predictors)})" if term.label(predictors)[1] else term.name(predictors)
            for term in (self.first, self.second)
        )
        return " × ".join(names), ""

    def in_sheet(self, cells: Mapping[int, str]) -> str:
        (a, b), first, second = (
            self.origins,
            self.first.in_sheet(cells),
            self.second.in_sheet(cells),
        )
        return f"({first}-({a!r}))*({second}-({b!r}))-({a * b!r})"

    def spelt_out(self) -> dict[Term, float]:
        a, b = self.origins
        return {Product(self.first, self.second): 1.0, self.first: -b, self.second: -a}


def _lowest(values: np.ndarray) -> float:
    return rounded_out(float(values.min()), float(np.ptp(values)), upwards=False)


def measurement_terms(position: int, predictor: Predictor, values: np.ndarray) -> list[Term]:
    """What a regression makes of a number: its straight or logarithmic term, then any bends.

    `values` are those of the training rows, with no gaps and, for a logarithm, above 0.
    """
    base = Log(position, _lowest(values)) if predictor.log else Number(position)
    knots = place_knots(base.of(values), predictor.knots) if predictor.knots else ()
    return [base, *(Spline(position, base, knots, index) for index in range(len(knots) - 2))]
