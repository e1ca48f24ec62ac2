"""The command line's options. Scripts rely on their names, so none is ever removed."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from clindesk import __version__
from clindesk.text import LANGUAGES, InputError, listing, mark

_COMMANDS = {
    "inspect": "show how a table is read",
    "compare": "compare classifiers on a table",
    "report": "report a saved study's latest run, with no refit",
    "apply": "apply a saved study's model, or a model file, to a table",
    "update": "run a saved study's latest set-up on a changed table",
    "equation": "make a model file from a published logistic or Cox equation",
    "self-test": "check that this installation gives the right numbers",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str = "") -> None:
        super().__init__(
            prog,
            description=description,
            epilog=epilog,
            allow_abbrev=False,  # an abbreviation would stop working when an option is added
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self.add_argument("--language", choices=LANGUAGES)

    def error(self, message: str) -> NoReturn:
        raise InputError(
            mark("{problem}. See “{command} --help”."), problem=message, command=self.prog
        )


def parse(words: list[str]) -> argparse.Namespace:
    """The options on a command line. Their `command` is None for the window."""
    command = words[0] if words and words[0] in _COMMANDS else None
    if command is None and len(words) > 1 and words[0].isalpha() and not Path(words[0]).exists():
        raise InputError(
            mark("There is no command “{name}”. Choose among {names}."),
            name=words[0],
            names=listing(_COMMANDS),
        )
    if command is None:
        return _window_parser().parse_args(words, argparse.Namespace(command=None))
    return parser_for(command).parse_args(words[1:], argparse.Namespace(command=command))


def parser_for(command: str) -> argparse.ArgumentParser:
    parser = _Parser(f"clindesk {command}", _COMMANDS[command])
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    if command in ("report", "apply", "update"):
        parser.add_argument("study", type=Path, metavar="STUDY")
    if command in ("inspect", "compare", "apply", "update", "equation"):
        parser.add_argument("table", type=Path, metavar="TABLE")
        parser.add_argument("--sheet", metavar="NAME", help="of a workbook")
        _reading(parser, command)
        from clindesk.cli.joining import add_join_options

        add_join_options(parser, command)
    if command == "inspect":
        shows = "quote cells and rare categories too, which may identify patients"
        parser.add_argument("--show-cells", action="store_true", help=shows)
    if command == "compare":
        _roles(parser)
        _models(parser)
        _validation(parser)
        _analyses(parser)
        _paper(parser)
        _writing(parser)
    if command == "report":
        parser.add_argument("--against", type=int, metavar="N", help="compare with run N")
    if command == "apply":
        _applying(parser)
    if command == "equation":
        _equation(parser)
    if command == "update":
        parser.add_argument("--jobs", type=int, metavar="N", help="worker processes")
    if command in ("compare", "apply", "update"):
        from clindesk.cli.answers import add_answer_options

        add_answer_options(parser, command)
    if command in ("compare", "report", "apply", "update"):
        _outputs(parser, command)
    return parser


def _window_parser() -> _Parser:
    listed = "\n".join(f"  clindesk {name:<11}{purpose}" for name, purpose in _COMMANDS.items())
    parser = _Parser(
        "clindesk", "Opens the window.", f"commands, each with its own --help:\n{listed}"
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table or a study")
    parser.add_argument("--version", action="version", version=f"ClinDesk {__version__}")
    return parser


def _reading(parser: _Parser, command: str) -> None:
    add = parser.add_argument_group("reading (automatic by default)").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--separator", metavar="CHARACTER", help="one character, or 'tab'")
    if command != "update":  # there, they are among the study's steps
        add("--header-row", type=int, metavar="N", help="the row of column names; 0 if none")
        add("--decimal", choices=("point", "comma"))


def _outcome(add: Callable[..., object]) -> None:
    add("--outcome", metavar="COLUMN")
    add("--positive", metavar="VALUE", help="the class to detect")
    add("--time", metavar="COLUMN", help="follow-up time; --outcome is then the status")
    add("--horizon", type=float, metavar="T", help="predict the event by this time, in its unit")
    add(
        "--competing",
        action="append",
        default=[],
        metavar="VALUE",
        help="a status that rules the event out; repeatable",
    )


def _roles(parser: _Parser) -> None:
    from clindesk.cli.follow_up import add_follow_up_options
    from clindesk.engine.data.missing import MEDIAN, MISSING_RULES

    add = parser.add_argument_group("columns").add_argument
    _outcome(add)
    add_follow_up_options(parser)
    add("--group", metavar="COLUMN", help="the patient column; keeps each patient's rows together")
    add("--centre", metavar="COLUMN", help="the hospital or site; gives results for each")
    add("--date", metavar="COLUMN", help="when each patient was seen, for --cv later")
    for flag, purpose in (
        ("--exclude", "not a predictor"),
        ("--score", "an existing score whose high values mean risk"),
        ("--score-low", "an existing score whose low values mean risk"),
        ("--log", "regressions take its logarithm"),
        ("--spline", "regressions give it a spline, of 4 knots or COLUMN=3 to 5"),
        ("--risk", "an existing risk, as a share or in per cent, judged as it stands"),
        ("--subgroup", "performance for each of its levels"),
    ):
        add(flag, action="append", default=[], metavar="COLUMN", help=f"{purpose}; repeatable")
    add(
        "--interaction",
        action="append",
        default=[],
        metavar="A:B",
        help="regressions let the effect of A depend on B; repeatable",
    )
    add(
        "--cutoff",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="where a test or score turns positive, in its own units; repeatable",
    )
    add(
        "--order",
        action="append",
        default=[],
        metavar="COLUMN=A,B,C",
        help="its categories, the lowest first; repeatable",
    )
    add(
        "--reference",
        action="append",
        default=[],
        metavar="COLUMN=LEVEL",
        help="the level that a category's others are set against; repeatable",
    )
    add("--missing", default=MEDIAN.key, choices=MISSING_RULES, help="for empty cells")


def _models(parser: _Parser) -> None:
    # Imported late, here and below, so that the window does not wait for the engine.
    from clindesk.engine.models.registry import CLASSIFIERS
    from clindesk.engine.spec.search_kinds import SEARCHES

    add = parser.add_argument_group("classifiers").add_argument
    add("--models", metavar="A,B", help=f"of {', '.join(CLASSIFIERS)}; none for markers alone")
    add(
        "--set",
        action="append",
        default=[],
        metavar="MODEL.NAME=VALUE",
        help="fix a hyper-parameter; repeatable",
    )
    add("--search", default="none", choices=SEARCHES)
    add(
        "--space",
        action="append",
        default=[],
        metavar="MODEL.NAME=A,B",
        help="values to search; repeatable",
    )
    add("--select", type=int, metavar="N", help="keep the N strongest predictors")
    add("--select-by", choices=("anova", "short"), default="anova", help="how --select chooses")
    for flag, purpose in (("--require", "must keep"), ("--forbid", "may not keep")):
        add(flag, action="append", default=[], metavar="COLUMN", help=f"a short model {purpose} it")
    add("--pca", type=int, metavar="N", help="keep N principal components")
    add("--balance", action="store_true", help="weight the classes")


def _validation(parser: _Parser) -> None:
    from clindesk.engine.resampling.validation import SCHEMES

    add = parser.add_argument_group("validation").add_argument
    add("--cv", choices=SCHEMES, help="default: stratified, or what suits a large table")
    add("--folds", type=int, metavar="K", help="default 10")
    add("--repeats", type=int, metavar="R", help="default 3")
    add("--inner-folds", type=int, default=3, metavar="K", help="default 3")
    add("--test-share", type=float, metavar="SHARE", help="of a hold-out; default 0.25")
    add("--split-at", metavar="VALUE", help="for --cv later: the first date or year to test on")
    add("--seed", type=int, default=0, metavar="N", help="default 0")
    add("--jobs", type=int, metavar="N", help="worker processes; default: one for each core")


def shuffles(text: str) -> int | str:
    return text if text == "auto" else int(text)


def _analyses(parser: _Parser) -> None:
    add = parser.add_argument_group("analyses").add_argument
    add("--metric", metavar="NAME", help="ranks and compares classifiers; default auc")
    add("--tune-by", metavar="NAME", help="for searches; default: --metric if given, else log_loss")
    add(
        "--margin", type=float, metavar="M", help="conceded to a simpler model; default 0.02 of AUC"
    )
    add(
        "--permutations",
        type=shuffles,
        default=0,
        metavar="N|auto",
        help="N shuffles through the whole procedure, or the quicker default test",
    )
    add(
        "--expected-auc",
        type=float,
        default=0.8,
        metavar="AUC",
        help="for the sample size; default 0.8",
    )
    add(
        "--threshold",
        type=float,
        metavar="RISK",
        help="default 0.5, or near a rare outcome's share",
    )
    add("--pick-threshold", metavar="RULE", help="youden, sensitivity=TARGET or specificity=TARGET")
    add(
        "--prevalence",
        type=float,
        metavar="SHARE",
        help="for predictive values; with --sampled-separately yes, corrects every risk",
    )
    add(
        "--focus",
        metavar="MODEL",
        help="the classifier to describe in detail; default: the recommended one",
    )
    add("--explain", action="store_true", help="what matters to that classifier (SHAP values)")
    add("--side-by-side", metavar="LIST", help="classifiers whose calibration is drawn together")
    add(
        "--diagnose",
        action="append",
        default=[],
        metavar="[MODEL.]KIND",
        help="validation-curve, learning-curve, folds, explanation, importance or inside; "
        "repeatable",
    )


def _paper(parser: _Parser) -> None:
    add = parser.add_argument_group("tables for a paper").add_argument
    add("--table-one", metavar="COLUMN", help="describe the patients by the outcome or a category")
    add("--means", action="store_true", help="Table 1 gives means, not medians")
    add("--p-values", action="store_true", help="Table 1 tests the groups' differences")
    add("--by-test-set", action="store_true", help="Table 1 sets training against test patients")
    add("--three-decimals", action="store_true", help="for the AUC in the performance table")
    add("--regression", action="store_true", help="crude and adjusted ratios")
    add("--coefficients", action="store_true", help="the ratios also get β and its standard error")
    add("--kept-by", metavar="MODEL", help="ratios for just the predictors that this model kept")
    add("--ratio-of", metavar="COLUMN", help="a forest plot of this predictor's ratio by subgroup")
    for flag, metavar, purpose in (
        ("--describe", "COLUMN", "Table 1 has just these, predictors or not"),
        ("--per", "COLUMN=AMOUNT", "the unit of a ratio, such as age=10"),
        ("--versus", "COLUMN=LEVEL", "a reference for the printed tables, which changes no fit"),
        ("--ratio-by", "COLUMN", "a predictor that makes subgroups for --ratio-of"),
        ("--added", "COLUMN", "a new predictor: the same run with and without it"),
    ):
        add(flag, action="append", default=[], metavar=metavar, help=f"{purpose}; repeatable")


def _writing(parser: _Parser) -> None:
    add = parser.add_argument_group("the report").add_argument
    for flag in ("--title", "--author", "--notes", "--name"):
        add(flag, default="", metavar="TEXT")
    for flag in (
        "--known-at-decision",
        "--same-follow-up",
        "--sampled-separately",
        "--unrelated-censoring",
    ):
        add(flag, choices=("yes", "no"))


def _applying(parser: _Parser) -> None:
    from clindesk.engine.applying.matching import Rows

    add = parser.add_argument_group("the model and the table").add_argument
    add("--model", metavar="NAME", help="default: the one the report describes")
    add(
        "--rows",
        choices=[each.value for each in Rows],
        default=Rows.ELIGIBLE.value,
        help="which to score, if the study had conditions on rows",
    )
    add(
        "--only",
        action="append",
        default=[],
        metavar="CONDITION",
        help='score only the rows that meet it, such as "centre=A" or "year>=2020"; repeatable',
    )
    for flag, purpose in (
        ("--subgroup", "performance for each of its levels"),
        ("--score", "an existing score whose high values mean risk"),
        ("--score-low", "an existing score whose low values mean risk"),
        ("--risk", "an existing risk"),
    ):
        add(flag, action="append", default=[], metavar="COLUMN", help=f"{purpose}; repeatable")
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=COLUMN",
        help="the table's column for one of the model's; repeatable",
    )
    add("--explain", action="store_true", help="each predictor's effect on each risk (SHAP values)")
    add("--recalibrate", type=Path, metavar="FILE", help="write the model, updated on this table")
    add("--update", choices=("intercept", "slope"), help="default: the slope too if clearly off")
    parser.set_defaults(cutoff=[])


def _equation(parser: _Parser) -> None:
    from clindesk.cli.follow_up import add_date_options

    add = parser.add_argument_group("the equation and the table").add_argument
    add("--equation", required=True, metavar="TEXT", help='such as "-5 + 0.04*age + 0.7*(sex = M)"')
    add("--source", required=True, metavar="TEXT", help="the model's name, or its paper")
    add("--baseline-survival", type=float, metavar="S", help="of a Cox model, at the horizon")
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=COLUMN",
        help="the column that a name in the equation stands for; repeatable",
    )
    _outcome(add)
    add("--group", metavar="COLUMN", help="the patient column")
    add("--threshold", type=float, default=0.5, metavar="RISK", help="default 0.5")
    add("--save", type=Path, required=True, metavar="FILE", help="the model, for apply")
    add_date_options(parser)


def _outputs(parser: _Parser, command: str) -> None:
    add = parser.add_argument_group("outputs").add_argument
    add("--pdf", type=Path, metavar="FILE")
    add("--docx", type=Path, metavar="FILE", help="the report as a Word document")
    add("--paper", choices=("A4", "Letter"), default="A4")
    add("--predictions", type=Path, metavar="FILE", help="CSV, or a workbook if it ends in .xlsx")
    add("--calculator", type=Path, metavar="FILE.xlsx", help="a regression's risks, as a workbook")
    add("--card", type=Path, metavar="FILE.pdf", help="the points score, on one page")
    add("--appendix", action="store_true", help="the report also holds every detail")
    if command != "apply":
        add("--one-page", action="store_true", help="the report holds the summary alone")
    if command in ("compare", "update"):
        add("--save", type=Path, metavar="FILE", help="the study, which contains the patient data")
