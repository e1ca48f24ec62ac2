"""What reports call a column and its values, whether in a table or among a model's predictors."""

import re

from clindesk.text import compact, tr

SEX_WORDS = "sex|gender|sesso|genere"
_SEX = re.compile(rf"(?<![a-z])({SEX_WORDS})(?![a-z])", re.IGNORECASE)


class Titled:
    """A column's names. Files, options and JSON keep to `name`; what people read uses the rest."""

    name: str
    caption: str  # the label that the file or the user gave it
    unit: str
    levels: tuple[str, ...]
    two_values: tuple[float, ...]  # low and high, of a number column that has only two
    value_names: tuple[tuple[str, str], ...]  # the user's names for a number column's codes

    @property
    def shown_name(self) -> str:
        """Its label alone, to stand beside a value that has the unit, as in "Age ≤ 54 years"."""
        return self.caption or self.name

    @property
    def title(self) -> str:
        """Its label with its unit, unless it ends in that already."""
        name, unit = self.shown_name, self.unit
        return name if not unit or name.endswith((f"({unit})", f"[{unit}]")) else f"{name} ({unit})"

    @property
    def is_yes_no(self) -> bool:
        """Whether its values are 0 for no and 1 for yes. Of 1 and 2, either may be yes."""
        return self.two_values == (0, 1) and not self.unit and not _SEX.search(self.name)

    def level_title(self, level: str) -> str:
        """Heads a line about one of its values or bands, such as "Smoker: yes (1)"."""
        is_answer = self.is_yes_no and level in ("0", "1")
        return f"{self.title}: {self.value_text(int(level)) if is_answer else level}"

    def value_text(self, value: float) -> str:
        """A number, or a position in `levels`, as a reader should see it."""
        if self.levels:
            return self.levels[int(value)]
        if name := dict(self.value_names).get(f"{value + 0.0:.15g}"):
            return name
        if self.is_yes_no and value in self.two_values:
            return tr("yes (1)") if value else tr("no (0)")
        return f"{compact(value + 0.0, 12)} {self.unit}".rstrip()
