"""Is a model any use? Always for the class to detect against the rest."""

from clindesk.report.sections.usefulness.calibration import calibration_section, judge_calibration
from clindesk.report.sections.usefulness.decision import decision_section, judge_decisions
from clindesk.report.sections.usefulness.threshold import threshold_section

__all__ = [
    "calibration_section",
    "decision_section",
    "judge_calibration",
    "judge_decisions",
    "threshold_section",
]
