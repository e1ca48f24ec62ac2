"""The steps of one run as sentences for a paper. Each says only what this run did."""

from collections.abc import Iterator, Sequence

import numpy as np

from clindesk.engine.checks.after import findings
from clindesk.engine.checks.verdicts import verdicts
from clindesk.engine.metrics.plot_points.benefit import FEWEST_GAINING
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import BEST_OF_ALL
from clindesk.engine.spec.shortening import shortens
from clindesk.findings.about_results import SIZE_ASSUMPTION
from clindesk.report.estimates import metric_name, rows_text
from clindesk.report.methods import follow_up
from clindesk.report.methods.paragraphs import Parts
from clindesk.report.methods.regressions import regression_sentences
from clindesk.report.methods.short import shortening_sentences
from clindesk.report.phrases import (
    calling_rule,
    class_sizes,
    joined,
    scheme_text,
    size_text,
    subjects,
)
from clindesk.report.sections.conclusion import rule_text
from clindesk.report.sections.permutation import default_test_method
from clindesk.report.sections.transportability.centres import pooling_method
from clindesk.text import listing, mark, number, quoted, quoted_list, tr, trn


def parts(assessment: Assessment, on_request: Sequence[str]) -> Parts:
    """The methods by subheading. `on_request` has a text on each analysis that was asked for."""
    result = assessment.result
    return {
        tr("Patients and outcome"): data(result),
        tr("Sample size"): sample_size(assessment),
        tr("Predictors and missing values"): joined(missing(result), handling(result)),
        tr("Models"): models(assessment),
        tr("Validation"): joined(validation(result), centres(result)),
        tr("Measures of performance"): (
            measures(assessment),
            follow_up.measuring(result),
            joined(*_intervals(result)),
        ),
        tr("Statistical tests and software"): joined(*_tests(assessment), _software(result)),
        tr("Further analyses"): on_request,
    }


def data(result: Result) -> str:
    left_out = len(result.table) - len(result.dataset) - result.dataset.incomplete
    analysed = trn(
        "We analysed {size}, with {n} candidate predictor. The outcome, {outcome}, was {classes}.",
        "We analysed {size}, with {n} candidate predictors. The outcome, {outcome}, was {classes}.",
        len(result.dataset.predictors),
        size=size_text(result),
        outcome=quoted(result.target.shown_name),
        classes=class_sizes(result),
    )
    excluded = trn(
        "We excluded {n} further row with no outcome.",
        "We excluded {n} further rows with no outcome.",
        left_out,
    )
    return joined(analysed, excluded if left_out else "", follow_up.definition(result))


def validation(result: Result) -> str:
    sentences = [
        tr(
            "Performance was estimated using {scheme}, with every data-driven step fitted to the "
            "training data alone.",
            scheme=scheme_text(result),
        )
    ]
    sentences += result.plan.validation.scheme.particulars(result.dataset, result.splits)
    if result.dataset.grouped:
        sentences.append(tr("No patient had rows on both sides of a split."))
    if result.splits.pooled:
        sentences.append(
            tr(
                "Predictions were pooled across folds; to offset the bias of pooling, training "
                "sets were trimmed so that all had the same class counts."
            )
        )
    return joined(*sentences)


def missing(result: Result) -> str:
    empty, rule = np.isnan(result.dataset.x), result.dataset.missing
    if rule.drops_rows:
        dropped = result.dataset.incomplete
        return joined(
            tr(rule.method), trn("This excluded {n} row.", "This excluded {n} rows.", dropped)
        )
    if not empty.any():
        return tr("No predictor values were missing.")
    count = tr(
        "Some predictor values were missing ({cells} in {rows}).",
        cells=int(empty.sum()),
        rows=rows_text(result, int(empty.any(axis=1).sum())),
    )
    return joined(count, tr(rule.method))


def _curves(result: Result) -> Iterator[str]:
    predictors = result.dataset.predictors
    keys = [key for key in result.evaluations if CLASSIFIERS[key].traits.takes_curves]
    if not keys:
        return
    if logged := [each.shown_name for each in predictors if each.log]:
        yield tr(
            "Regressions took the natural logarithm of {columns}.",
            columns=quoted_list(logged, len(logged)),
        )
    for knots in sorted({each.knots for each in predictors} - {0}):
        bent = [each.shown_name for each in predictors if each.knots == knots]
        yield tr(
            "In regressions, {columns} had a restricted cubic spline with up to {knots} knots, at "
            "Harrell's quantiles of the training rows.",
            columns=quoted_list(bent, len(bent)),
            knots=knots,
        )
    if sparse := [key for key in keys if CLASSIFIERS[key].traits.sparse]:
        yield tr(
            "For {names}, categories were coded against a reference level and every term was "
            "standardised.",
            names=subjects(Assessment(result), sparse),
        )


def _searches(result: Result, name: str) -> bool:
    return any(name in (spec.space or {}) for spec in result.plan.classifiers)


def handling(result: Result) -> str:
    kinds = {bool(predictor.levels) for predictor in result.dataset.predictors}
    if len(kinds) == 2:
        sentences = [
            tr("Numeric predictors were standardised and categorical ones one-hot encoded.")
        ]
    elif True in kinds:
        sentences = [tr("Predictors were one-hot encoded.")]
    else:
        sentences = [tr("Predictors were standardised.")]
    sentences += _curves(result)
    options = result.plan.options
    if options.select or _searches(result, "select"):
        sentences.append(selection_of_predictors(result))
    if _searches(result, "pca"):
        sentences.append(tr("The number of principal components was among the settings tuned."))
    elif options.pca:
        sentences.append(
            tr("They were reduced to at most {n} principal components.", n=options.pca)
        )
    return joined(*sentences, imbalance(result) if options.balance else "")


def selection_of_predictors(result: Result) -> str:
    if result.plan.options.select_as_short:
        return tr("Predictors were selected in each training set, by projection.")
    if _searches(result, "select"):
        return tr("Predictors were ranked by ANOVA F, and the number kept was tuned.")
    if count := result.plan.options.select:
        return trn(
            "The predictor with the highest ANOVA F in each training set was kept.",
            "The {n} predictors with the highest ANOVA F in each training set were kept.",
            min(count, len(result.dataset.predictors)),
        )
    if shortens(result.plan):
        return tr("Short models selected their predictors in each training set, by projection.")
    return tr("ClinDesk screened none out; how they were chosen beforehand is the author's to say.")


def imbalance(result: Result) -> str:
    unweighted = [key for key in result.evaluations if not result.plan.balances(key)]
    if len(unweighted) == len(result.evaluations):
        return tr("Classes were neither weighted nor resampled.")
    weighted = tr(
        "Classes were weighted to count equally in training; the predicted risks were not "
        "corrected for this."
    )
    if not any(map(result.keeps_class_weights, result.evaluations)):
        weighted = tr(
            "Classes were weighted to count equally in training. Each fit's intercept was then "
            "refitted on its inner cross-validated predictions, so that the weights do not "
            "inflate the risks."
        )
    names = subjects(Assessment(result), unweighted)
    exception = tr("Weights cannot be given to {names}, so none were used there.", names=names)
    return joined(weighted, exception if unweighted else "")


def models(assessment: Assessment) -> tuple[str, str, str]:
    """Which models were fitted, what the regressions did, and how they were tuned and picked."""
    result, plan = assessment.result, assessment.result.plan
    keys = list(result.evaluations)
    folds = result.splits.inner_folds
    named = trn(
        "The classifier was {names}.",
        "The classifiers, all given the same splits, were {names}.",
        len(keys),
        names=subjects(assessment, keys),
    )
    regressions = joined(*regression_sentences(assessment), *shortening_sentences(assessment))
    sentences = []
    if failed := [key for key in result.failures if key in CLASSIFIERS]:
        sentences.append(tr("{names} could not be fitted.", names=subjects(assessment, failed)))
    if searched := [spec.key for spec in plan.classifiers if spec.space]:
        tuned = mark(
            "The hyper-parameters of {names} were tuned by {search} on {metric}, in an inner "
            "{folds}-fold cross-validation."
        )
        if not plan.search.tunes:
            tuned = mark(
                "The penalty of {names} was tuned by {search} on {metric}, in an inner "
                "{folds}-fold cross-validation; other hyper-parameters were fixed."
            )
        how = {"search": tr(plan.search_used.phrase), "metric": metric_name(plan.tune_by)}
        sentences.append(tr(tuned, names=subjects(assessment, searched), folds=folds, **how))
    elif any(evaluation.final.tuned_itself for evaluation in result.evaluations.values()):
        sentences.append(tr("No other hyper-parameter was tuned."))
    else:
        sentences.append(tr("Hyper-parameters were fixed, not tuned."))
    if uncalibrated := [key for key in keys if not CLASSIFIERS[key].traits.gives_risks]:
        sigmoid = mark(
            "For {names}, risks came from a sigmoid fitted to inner out-of-fold decision values."
        )
        sentences.append(tr(sigmoid, names=subjects(assessment, uncalibrated)))
    if result.selection:
        sentences.append(choice(assessment))
    picking = joined(*sentences, *_existing_scores(assessment))
    return joined(named, follow_up.fitting(assessment)), regressions, picking


def _existing_scores(assessment: Assessment) -> Iterator[str]:
    scores = assessment.result.plan.roles.existing_scores
    if mapped := [one.key for one in scores if not one.is_risk]:
        yield trn(
            "The existing score {names} was assessed on the same splits. Its AUC ranks its own "
            "values; for measures that need risks, it was mapped to them by a sigmoid fitted "
            "to the training data.",
            "The existing scores {names} were assessed on the same splits. Their AUCs rank "
            "their own values; for measures that need risks, they were mapped to them by a "
            "sigmoid fitted to the training data.",
            len(mapped),
            names=subjects(assessment, mapped),
        )
    if risks := [one.key for one in scores if one.is_risk]:
        names = subjects(assessment, risks)
        yield tr("The risks in {names} were assessed as they stand, with no refit.", names=names)
    if not all(assessment.result.judged(one.key).all() for one in scores):
        yield tr("A score was assessed, and compared with each model, on the rows that have it.")


def choice(assessment: Assessment) -> str:
    """The methods' sentences on how one of two or more classifiers was picked."""
    return tr(
        "We picked {rule}. Its performance was estimated by applying the same rule to an inner "
        "{folds}-fold cross-validation of each training set (nested selection).",
        rule=rule_text(assessment),
        folds=assessment.result.splits.inner_folds,
    )


def measures(assessment: Assessment) -> str:
    splits = assessment.result.splits
    sentences = [
        tr(
            "We assessed discrimination by the area under the ROC curve (AUC), calibration by "
            "intercept, slope and Brier score, and clinical utility by net benefit."
        ),
        clear_benefit(),
        tr("For the intercept and slope, any risks of exactly 0 or 1 were moved inwards."),
    ]
    if assessment.result.plan.validation.scheme.uneven_folds and not splits.pooled:
        sentences.append(
            tr(
                "The overall AUC is the mean over test folds that held both classes, each weighted "
                "by its cases × non-cases ÷ size; other measures use all out-of-fold predictions."
            )
        )
    elif splits.count > 1 and not splits.pooled:
        sentences.append(
            tr(
                "The AUC is the mean over test folds that held both classes; other measures use "
                "all out-of-fold predictions."
            )
        )
    if assessment.target.is_multiclass:
        macro = mark(
            "Class-wise measures are macro means of each class against the rest; calibration and "
            "net benefit are for {target}."
        )
        sentences.append(tr(macro, target=assessment.target.label))
    return joined(*sentences, calling_rule(assessment))


def clear_benefit() -> str:
    """The methods' sentence on when a net benefit is called clear."""
    return tr(
        "A gain over treating all or none was called clear if its interval, widened to at least "
        "99%, lay above zero, with {n} or more cases flagged and as many others cleared.",
        n=FEWEST_GAINING,
    )


def fixed_intervals() -> str:
    """The methods' sentence on the intervals of a model tested once, on patients new to it."""
    return tr(
        "The 95% confidence intervals are DeLong's for the AUC (Newcombe's score interval "
        "where cases, non-cases or errors were few), Wilson's for proportions, log-scale for "
        "likelihood ratios, and Wald's for calibration and net benefit."
    )


def _intervals(result: Result) -> Iterator[str]:
    if result.plan.validation.scheme.one_test_set:
        yield fixed_intervals()
    else:
        yield tr(
            "The 95% confidence intervals start from Newcombe's score interval for the AUC, "
            "Wilson's for proportions, the log scale for likelihood ratios, and Wald's for "
            "calibration and net benefit. They allow for variation between training sets by "
            "empirical rules, which rest on simulation and not on proof. For sensitivity and "
            "specificity, the variance gains terms for the model's instability, which are measured "
            "from the predictions and can be zero. For the models' other measures and for paired "
            "differences, it is enlarged."
        )
    if result.dataset.grouped:
        yield tr("Variances allow for the clustering of rows within patients.")


def centres(result: Result) -> str:
    return pooling_method() if result.dataset.centres else ""


def _tests(assessment: Assessment) -> Iterator[str]:
    result = assessment.result
    if any(pair.verdict and pair.a in result.evaluations for pair in assessment.comparisons):
        yield tr(
            "Paired differences in {metric} were tested two-sided at the 5% level, with "
            "patient-level variances and Holm's adjustment.",
            metric=metric_name(result.plan.metric),
        )
        if result.score_risks and result.plan.metric == "auc":
            yield tr(
                "An existing score was compared with the model's quoted AUC, adjusting for the "
                "number of scores."
            )
    elif assessment.comparisons:
        yield tr("Paired differences are given with intervals, and were not tested.")
    key = assessment.chance_test or next(iter(result.permutations), None)
    if key is None:
        yield tr("No permutation test was run.")
        return
    test = result.permutations[key]
    if key == BEST_OF_ALL:
        yield from default_test_method(assessment, test)
        return
    if test.new_folds:
        shuffled = mark(
            "A permutation test on {metric} repeated the whole procedure for {n} shuffles of the "
            "outcome between patients, with the splits drawn again each time."
        )
    else:
        shuffled = mark(
            "A permutation test on {metric} repeated the whole procedure for {n} shuffles of the "
            "outcome between patients, on one fixed set of splits."
        )
    yield tr(shuffled, metric=metric_name(test.metric), n=len(test.shuffled))


def sample_size(assessment: Assessment) -> str:
    need = verdicts(assessment).size
    criteria = tr(
        "Riley's criteria, with an expected AUC of {auc} and a parameter count of "
        "{parameters}, called for {fit} patients to limit overfitting, and for {overall} to fix "
        "the overall risk to within 5 percentage points; {patients} were available.",
        fit=need.size.against_overfitting,
        overall=need.size.for_overall_risk,
        parameters=need.parameters,
        auc=number(need.auc),
        patients=need.patients,
    )
    again = "".join(one.text() for one in SIZE_ASSUMPTION.among(findings(assessment)))
    return joined(criteria, again, follow_up.allowing_in_size(assessment.result))


def _software(result: Result) -> str:
    named = [name for name in ("ClinDesk", "scikit-learn") if name in result.versions]
    return tr(
        "Analyses used {programs}, with random seed {seed}.",
        programs=listing(f"{name} {result.versions[name]}" for name in named),
        seed=result.plan.validation.seed,
    )
