"""How many times faster each job is than Pipeline and ColumnTransformer on the same folds."""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate, permutation_test_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from speed_clock import pair, timed, until_quiet, wanted
from speed_jobs import CLEVELAND, WILMS, whole_job

from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.spec.plan import SELECTION, ClassifierSpec, default_classifiers
from clindesk.engine.spec.search_kinds import GRID
from clindesk.jobs.pool import Pool, all_cores

ONCE = Validation(StratifiedKFold(repeats=1))
PILOT_SECONDS = 3
TABLES = {"Cleveland": CLEVELAND, "Wilms": WILMS}


# The regression that scikit-learn has too.
PLAIN = ClassifierSpec(
    "logistic", {"C": 1.0, "shapes": "straight"}, {"C": (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)}
)
USUAL_SIX = tuple(PLAIN if spec.key == PLAIN.key else spec for spec in default_classifiers())


def one(key, **settings):
    spec = PLAIN if key == PLAIN.key else ClassifierSpec(key)
    return {"classifiers": (spec,), "validation": ONCE, **settings}


# Each job's settings, and its targets on Cleveland and on Wilms.
JOBS = {
    "Logistic regression, 999 shuffles": (one("logistic", permutations=999), 1000, 150),
    "Logistic regression, nested grid": (one("logistic", search=GRID), 60, 15),
    "Forest of 100 trees, 99 shuffles": (one("forest", permutations=99), 35, 8),
    "Decision tree, 999 shuffles": (one("tree", permutations=999), 40, 10),
    "MLP, 199 shuffles": (one("mlp", permutations=199), 15, 5),
    "RBF SVM, nested grid": (one("svm-rbf", search=GRID), 8, 2),
    "Default comparison, nested selection": ({"classifiers": USUAL_SIX}, 30, 4),
}
# The recipe keeps scikit-learn's own, looser tolerances, which are quicker than ClinDesk's.
USUAL = {"logistic": LogisticRegression, "svm-linear": LinearSVC, "svm-rbf": SVC}


class Recipe:
    def __init__(self, source, result):
        self.result, plan = result, result.plan
        frame = pd.read_csv(source[0])
        self.x, self.y = frame[list(plan.roles.predictors)], result.target.outcome
        self.x = self.x.astype(dict.fromkeys(self.x.select_dtypes(bool), str))
        folds = [result.splits.fold(*at, self.y) for at in result.splits.positions()]
        self.folds = [(fold.train, fold.test) for fold in folds]
        self.inner = InnerFolds(result.splits, folds)
        self.models = [self._model(spec) for spec in plan.classifiers]

    def _model(self, spec):
        if spec.key in USUAL:
            return USUAL[spec.key](**{k: v for k, v in spec.settings.items() if k != "shapes"})
        return CLASSIFIERS[spec.key].estimator(spec.settings, 0)

    def pipeline(self, model):
        numbers = list(self.x.select_dtypes("number"))
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        scaled = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
        coded = make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot)
        others = [name for name in self.x if name not in numbers]
        columns = ColumnTransformer([("numbers", scaled, numbers), ("others", coded, others)])
        return Pipeline([("columns", columns), ("model", model)])

    def validate(self, estimator, jobs, folds=None):
        scores = cross_validate(
            estimator,
            self.x,
            self.y,
            cv=folds or self.folds,
            scoring="roc_auc",
            n_jobs=jobs,
            error_score="raise",
        )
        return scores["test_score"].mean()

    def nested(self):
        grid = {
            f"model__{name}": values
            for name, values in self.result.plan.classifiers[0].space.items()
        }
        grid = grid or {"model": self.models}
        return GridSearchCV(self.pipeline(self.models[0]), grid, scoring="roc_auc", cv=self.inner)

    def seconds(self):
        """Its wall and CPU time at the better `n_jobs`, and its AUC."""
        if self.result.plan.permutations:
            return self._shuffles()
        pilot = self.folds[: all_cores()]
        self.validate(self.pipeline(self.models[0]), -1, pilot)  # starts joblib's workers
        jobs = min((1, -1), key=lambda n: timed(self.validate, self.nested(), n, pilot)[0][0])
        return timed(self._compare, jobs)

    def seconds_at_equal_tolerance(self):
        """With the RBF SVM solved as exactly as ClinDesk solves it. From one fold for each core."""
        rbf = CLASSIFIERS["svm-rbf"]
        for model in self.models:
            if isinstance(model, SVC):
                model.set_params(tol=rbf.estimator(rbf.defaults(), 0).tol)
        few = self.folds[: all_cores()]
        return timed(self._compare, -1, few)[0] * len(self.folds) / len(few)

    def _compare(self, jobs, folds=None):
        if len(self.models) > 1:
            for model in self.models:
                self.validate(self.pipeline(model), jobs, folds)
        return self.validate(self.nested(), jobs, folds)

    def _shuffles(self):
        pipeline, cores = self.pipeline(self.models[0]), all_cores()
        self.validate(pipeline, -1)  # starts joblib's workers
        serial, auc = timed(self.validate, pipeline, 1)
        few = cores * max(2, round(PILOT_SECONDS / serial[0]))

        def test():
            permutation_test_score(
                pipeline,
                self.x,
                self.y,
                cv=self.folds,
                scoring="roc_auc",
                n_permutations=few,
                n_jobs=-1,
            )

        each = np.minimum(serial, (timed(test)[0] - serial) / few)  # the real one runs serially
        return serial + each * self.result.plan.permutations, auc


class InnerFolds:
    """The product's inner folds, found from the rows that GridSearchCV is given."""

    def __init__(self, splits, folds):
        self.count = splits.inner_folds
        self.by_rows = {fold.train.tobytes(): fold.inner for fold in folds}

    def get_n_splits(self, *_, **__):
        return self.count

    def split(self, x, *_, **__):
        inner = self.by_rows[x.index.to_numpy().tobytes()]
        for number in range(self.count):
            yield np.flatnonzero(inner != number), np.flatnonzero(inner == number)


def main(only):
    warnings.simplefilter("ignore")
    pool = Pool(warm_up=warm_up)
    whole_job(CLEVELAND, {"classifiers": USUAL_SIX}, pool)
    until_quiet()
    print("\nJob | ClinDesk, s (CPU) | Recipe, s (CPU) | Ratio (CPU) | Target | AUC, each")
    for job, (settings, *targets) in JOBS.items():
        for (table, source), target in zip(TABLES.items(), targets, strict=True):
            if not wanted(name := f"{table}: {job}", only):
                continue
            ours, assessment = timed(whole_job, source, settings, pool, at_least=2)
            result = assessment.result
            recipe = Recipe(source, result)
            theirs, auc = recipe.seconds()
            own = assessment.estimate(SELECTION if result.selection else result.pick, "auc").value
            print(
                f"{name} | {pair(ours, 3)} | {pair(theirs, 1)} | {pair(theirs / ours, 1)} | "
                f"{target} | {own:.4f}, {auc:.4f}"
            )
            if "svm-rbf" in result.evaluations and source is WILMS:
                theirs = recipe.seconds_at_equal_tolerance()
                print(f"  at equal tolerance | | {pair(theirs, 1)} | {pair(theirs / ours, 1)}")
    pool.close()


if __name__ == "__main__":
    main(sys.argv[1])
