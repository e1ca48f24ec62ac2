"""The example tables, as the text of a CSV file."""

import numpy as np

from clindesk.engine.fitting.sigmoid import expit


def breast_cancer() -> str:
    """The Wisconsin diagnostic table (Wolberg, Street and Mangasarian) that scikit-learn ships."""
    from sklearn.datasets import load_breast_cancer

    source = load_breast_cancer()
    lines = [",".join([*source.feature_names, "diagnosis"])]
    for values, target in zip(source.data.tolist(), source.target, strict=True):
        lines.append(",".join([*map(repr, values), source.target_names[target]]))
    return "\n".join(lines)


def synthetic_visits() -> str:
    """Invented patients, each seen two to four times. The same on every computer."""
    random = np.random.RandomState(11)
    lines = ["patient,age,sex,smoker,systolic_bp,hba1c,creatinine,kidney_disease"]
    for patient in range(1, 181):
        age, male, smoker = round(random.normal(63, 10)), random.rand() < 0.5, random.rand() < 0.3
        pressure, sugar, kidney = random.normal(size=3)
        logit = -0.9 + 0.04 * (age - 63) + 0.6 * (smoker + pressure) + 0.8 * sugar + 1.3 * kidney
        ill = random.rand() < expit(np.array(logit))
        for _ in range(random.randint(2, 5)):
            drift = random.normal(scale=0.4, size=3)
            cells = (
                f"SYN-{patient:03}",
                age,
                "male" if male else "female",
                "yes" if smoker else "no",
                round(136 + 14 * (pressure + drift[0])),
                "" if random.rand() < 0.04 else f"{7.2 + 0.8 * (sugar + drift[1]):.1f}",
                f"{np.exp(0.2 * (kidney + drift[2]) + 0.1 * male):.2f}",
                "yes" if ill else "no",
            )
            lines.append(",".join(map(str, cells)))
    return "\n".join(lines)


def synthetic_follow_up() -> str:
    """Invented patients followed after surgery, until a relapse, death or the end of the study."""
    random = np.random.RandomState(3)
    lines = ["patient,age,sex,stage,positive_nodes,cea,chemotherapy,follow_up_months,status"]
    for patient in range(1, 701):
        age, male, stage = round(random.normal(66, 10)), random.rand() < 0.55, random.randint(3)
        nodes = 1 + random.poisson(2.5) if stage == 2 else 0
        cea, treated = np.exp(random.normal(1.2, 0.7)), random.rand() < 0.15 + 0.25 * stage
        score = 0.6 * stage + 0.15 * nodes + 0.12 * min(cea, 20) - 0.4 * treated
        ends = {
            "relapse": 420 * np.exp(-score) * random.exponential(),
            "death": 400 * np.exp(-0.07 * (age - 66) - 0.3 * male) * random.exponential(),
            "censored": random.uniform(24, 120),
        }
        status = min(ends, key=ends.__getitem__)
        cells = (
            f"SYN-{patient:03}",
            age,
            "male" if male else "female",
            ("stage I", "stage II", "stage III")[stage],
            nodes,
            f"{cea:.1f}",
            "yes" if treated else "no",
            f"{ends[status] + 0.1:.1f}",
            status,
        )
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines)
