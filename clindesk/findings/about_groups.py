"""Patients whom a model fails, whatever its overall figures: a class, or a subgroup."""

from clindesk.findings.definition import Caution, Finding
from clindesk.findings.remedies import OpenPage
from clindesk.text import number, percent, quoted, quoted_list, tr


def _weak_class(f: Finding) -> str:
    said = tr(
        "{classifier} finds only {sensitivity} of the class {name}, which it confuses most with "
        "{other} (AUC between the two: {auc}).",
        classifier=tr(f.details["classifier"]),
        name=quoted(f.details["name"]),
        other=quoted(f.details["other"]),
        sensitivity=percent(f.details["sensitivity"]),
        auc=number(f.details["auc"]),
    )
    if others := f.details["levels"]:
        said += " " + tr("It also does poorly on {names}.", names=quoted_list(others, 4))
    return said


WEAK_CLASS = Caution(
    "weak-class",
    "warning",
    _weak_class,
    remedies=lambda f: [OpenPage(tr("Look closer"), "confusion")],
)


def _subgroup_difference(f: Finding) -> str:
    details, said = f.details, []
    name = tr(details["classifier"])
    if risks := details.get("calibration"):
        said.append(
            tr(
                "{classifier} gets the risks wrong by subgroup: for {subgroup} it predicts "
                "{predicted} where {observed} were cases, and for the others {other_predicted} "
                "where {other_observed} were.",
                classifier=name,
                subgroup=quoted(f"{f.columns[0]}: {risks['level']}"),
                predicted=percent(risks["predicted"][0], 1),
                observed=percent(risks["observed"][0], 1),
                other_predicted=percent(risks["predicted"][1], 1),
                other_observed=percent(risks["observed"][1], 1),
            )
        )
    if ranks := details.get("discrimination"):
        said.append(
            tr(
                "{classifier} tells patients apart unevenly: its AUC is {auc} for {subgroup}, and "
                "{other} for the others.",
                classifier=name,
                subgroup=quoted(f"{f.columns[0]}: {ranks['level']}"),
                auc=number(ranks["auc"][0]),
                other=number(ranks["auc"][1]),
            )
        )
    return " ".join(said)


SUBGROUP_DIFFERENCE = Caution(
    "subgroup-difference",
    "warning",
    _subgroup_difference,
    remedies=lambda f: [OpenPage(tr("Look closer"), "subgroups")],
)
