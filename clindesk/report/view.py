"""What sections are made from: one run, without the values that may identify a patient."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from functools import cached_property

from clindesk.engine.results.assessment import Assessment
from clindesk.report.applying.external import external_sections
from clindesk.report.blocks import Section
from clindesk.study.study import Run
from clindesk.text import mark


class Length(Enum):
    """How much a report holds. The values are marked for translation."""

    SHORT = mark("Report")
    WITH_APPENDIX = mark("Report with appendix")
    ONE_PAGE = mark("One-page summary")


class View:
    """A run as every output sees it. Making one is the only step from a run to its sections."""

    def __init__(
        self,
        run: Run,
        runs: Sequence[Run],
        length: Length | None = None,  # None for the window and the terminal
        assessment: Assessment | None = None,  # of that run, to spare working it out again
        key: str | None = None,  # the competitor that the window is looking at
    ) -> None:
        self.assessment = (assessment or Assessment(run.result, run.reporting)).anonymous
        self.result, self.reporting = self.assessment.result, self.assessment.reporting
        self.key = key or self.assessment.classifier
        self.runs, self.length, self._run = runs, length, run
        self.printed: list[Section] = []  # the sections before the one that is being made

    @property
    def is_brief(self) -> bool:
        """Whether this is the default report, which must stay short."""
        return self.length is Length.SHORT

    @cached_property
    def run(self) -> Run:
        """The run in the file's own names, to describe its steps and set-up, never to compute."""
        return replace(self._run, reporting=replace(self._run.reporting, words=())).anonymous()

    @cached_property
    def named(self) -> list[Assessment]:
        """The sensitivity analyses: the runs that the user has named. It takes two."""
        runs = [run for run in self.runs if run.reporting.name.strip() and run.result.evaluations]
        return [Assessment(run.result, run.reporting) for run in runs] if len(runs) > 1 else []

    @cached_property
    def external(self) -> list[Section]:
        """One section for each external validation of the run."""
        return external_sections(self._run)
