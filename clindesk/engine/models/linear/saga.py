"""scikit-learn's elastic net, with its penalty on glmnet's scale. It defines the lasso."""

from typing import Any

from sklearn.linear_model import LogisticRegression


class PerRowPenalty(LogisticRegression):  # type: ignore[misc]
    """SAGA with `strength` as λ, which weighs against the mean loss, as C does against the sum."""

    def __init__(self, strength: float, l1_ratio: float, random_state: int) -> None:
        super().__init__(
            l1_ratio=l1_ratio, solver="saga", tol=1e-9, max_iter=100_000, random_state=random_state
        )
        self.strength = strength

    def fit(self, x: Any, y: Any, sample_weight: Any = None) -> Any:
        total = self.strength * (len(y) if sample_weight is None else sample_weight.sum())
        # From scikit-learn 1.10, the same penalty is spelt alpha = 1 / C.
        setattr(self, *(("alpha", total) if hasattr(self, "alpha") else ("C", 1 / total)))
        return super().fit(x, y, sample_weight)
