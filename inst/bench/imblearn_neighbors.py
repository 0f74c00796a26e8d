"""Runs one of imbalanced-learn's samplers for neighbors.R.

Arguments: the sampler, a file of doubles by column with the labels last, and
the number of rows. Prints the CPU seconds, then the rows kept, counted from 1,
if the sampler only drops rows.
"""

import sys
import time

import numpy as np
from imblearn import combine, over_sampling, under_sampling

ENN = under_sampling.EditedNearestNeighbours(kind_sel="mode")
SAMPLERS = {
    "smote": over_sampling.SMOTE(),
    "borderline": over_sampling.BorderlineSMOTE(),
    "adasyn": over_sampling.ADASYN(),
    "tomek": under_sampling.TomekLinks(),
    "enn": ENN,
    "repeated_enn": under_sampling.RepeatedEditedNearestNeighbours(kind_sel="mode"),
    "ncl": under_sampling.NeighbourhoodCleaningRule(
        edited_nearest_neighbours=under_sampling.EditedNearestNeighbours(
            kind_sel="mode"
        )
    ),
    "oss": under_sampling.OneSidedSelection(),
    "nearmiss_1": under_sampling.NearMiss(version=1),
    "nearmiss_2": under_sampling.NearMiss(version=2),
    "nearmiss_3": under_sampling.NearMiss(version=3),
    "smote_enn": combine.SMOTEENN(),
}


def main(name: str, path: str, rows: int) -> None:
    columns = np.fromfile(path).reshape(-1, rows)
    x = np.ascontiguousarray(columns[:-1].T)
    y = columns[-1].astype(int)
    sampler = SAMPLERS[name]
    start = time.process_time()
    sampler.fit_resample(x, y)
    print(time.process_time() - start)
    for row in getattr(sampler, "sample_indices_", []):
        print(row + 1)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
