"""Prints imbalanced-learn's median time for one sampler on speed.R's data.

Arguments: the sampler, a file of doubles by column with the labels last, and
the number of rows.
"""

import statistics
import sys
import timeit

import numpy as np
from imblearn.over_sampling import SMOTE, RandomOverSampler


def main(name: str, path: str, rows: int) -> None:
    columns = np.fromfile(path).reshape(-1, rows)
    x = np.ascontiguousarray(columns[:-1].T)
    y = columns[-1].astype(int)
    sampler = {
        "smoothed": RandomOverSampler(shrinkage=1),
        "over": RandomOverSampler(),
        "smote": SMOTE(),
    }[name]
    times = timeit.repeat(lambda: sampler.fit_resample(x, y), number=1, repeat=7)
    print(statistics.median(times))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
