"""Follow-up as a clinic records it."""

import numpy as np
import pandas as pd

from tests.engine.making import followed


def dated(rows=300, seed=0):
    """A table of dates, with each row's true days and end: 0 censored, 1 relapse, 2 death."""
    frame = followed(rows, seed, competing=0.04)
    days = (365.25 * frame.pop("follow_up_years")).round().to_numpy() + 1
    ends = frame.pop("outcome").map({"censored": 0, "relapse": 1, "death": 2}).to_numpy()
    start = pd.Series(pd.Timestamp("2005-01-01") + pd.to_timedelta(frame.index * 3, "D"))
    end = start + pd.to_timedelta(days, "D")
    last = end + pd.to_timedelta((ends == 1) * (np.arange(rows) % 400), "D")
    died = (ends == 2) | (ends == 1) & (np.arange(rows) % 2 == 0)
    dates = {
        "Birth": "1950-03-14",
        "Surgery": start,
        "Relapse": np.where(ends == 1, "yes", "no"),
        "Relapse date": end.where(ends == 1),
        "Date of death": last.where(died),
        "Last visit": last,
    }
    return frame.assign(**dates), days, ends
