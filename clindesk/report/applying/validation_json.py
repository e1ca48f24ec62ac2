"""What an external validation adds to the JSON of `apply`."""

from clindesk.engine.applying.adequacy import precisions, score_trials
from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.applying.origin import Recalibration
from clindesk.engine.applying.recalibration import ModelUpdate
from clindesk.engine.applying.shared import SharedModel
from clindesk.report.applying.typed import score_in_use
from clindesk.report.exports.results import subgroups_json
from clindesk.report.exports.values import Json, json_number, metrics_json, named_numbers


def validation_json(validated: ValidationEstimates, update: ModelUpdate | None) -> Json:
    """The size, scores and recalibration, for the model's own entry in the JSON."""
    size = {
        each.metric: {
            "width": json_number(each.width),
            "enough": each.suffices,
            "patients_needed": each.needed,
        }
        for each in precisions(validated)
    }
    found: Json = {"size": size, **subgroups_json(validated.subdivision.subgroups())}
    if update:
        found["recalibration"] = {
            **_line(update.record),
            **metrics_json({"brier_gain": update.gain}),
            "metrics": metrics_json(update.estimates),
        }
    return found


def scores_json(validated: ValidationEstimates) -> tuple[Json, list[Json]]:
    """The existing scores' entries under `models`, and their `comparisons` with the model."""
    key, models, comparisons = validated.applied.key, {}, []
    for trial in score_trials(validated):
        name, pair = (
            trial.score.key if trial.score.column == key else trial.score.column,
            trial.pair,
        )
        models[name] = {"rows": trial.rows, "metrics": metrics_json({"auc": trial.score_auc})}
        figures = pair.difference, pair.low, pair.high, pair.p
        numbers = named_numbers(("difference", "low", "high", "p"), figures)
        comparisons.append({"a": key, "b": name, **numbers, "verdict": pair.verdict})
    return models, comparisons


def origin_json(shared: SharedModel) -> Json:
    return {
        "date": shared.date,
        "source": shared.published and shared.published.source,
        "read_as": shared.published and score_in_use(shared),
        "recalibrations": list(map(_record, shared.recalibrations)),
    }


def _record(record: Recalibration) -> Json:
    return {
        "table": record.table,
        "date": record.date,
        "patients": record.patients,
        "cases": record.cases,
        **_line(record),
    }


def _line(record: Recalibration) -> Json:
    return {
        "scale": "log-hazard" if record.on_log_hazard else "log-odds",
        "intercept": record.intercept,
        "slope": record.slope,
    }
