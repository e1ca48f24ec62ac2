"""The classifiers on offer, from the simplest to the most complex."""

from clindesk.engine.models.classifier import Classifier
from clindesk.engine.models.linear.cox import Cox
from clindesk.engine.models.linear.lasso import ElasticNet, Lasso
from clindesk.engine.models.linear.logistic import Logistic
from clindesk.engine.models.linear.perceptron import Perceptron
from clindesk.engine.models.linear.svm import LinearSvm
from clindesk.engine.models.mlp.mlp import Mlp
from clindesk.engine.models.naive_bayes import NaiveBayes
from clindesk.engine.models.neighbours import NearestNeighbours
from clindesk.engine.models.short import Points, Short
from clindesk.engine.models.svm.rbf import RbfSvm
from clindesk.engine.models.trees.boosting import Boosting
from clindesk.engine.models.trees.forest import Forest
from clindesk.engine.models.trees.tree import DecisionTree

CLASSIFIERS: dict[str, Classifier] = {
    each.key: each
    for each in (
        Points(),
        Short(),
        Cox(),
        Logistic(),
        Lasso(),
        ElasticNet(),
        NaiveBayes(),
        DecisionTree(),
        LinearSvm(),
        Perceptron(),
        NearestNeighbours(),
        RbfSvm(),
        Forest(),
        Boosting(),
        Mlp(),
    )
}
