"""Fits CatBoost with its defaults, on one thread, for peers.R.

    python catboost_risks.py TRAIN.csv NEW.csv [CATEGORICAL_COLUMN ...]

Prints the CPU seconds of fitting and predicting, and then each new row's risk.
"""
import sys
import time

import catboost
import pandas

train, new = (pandas.read_csv(file) for file in sys.argv[1:3])
positive = train.pop("class")
start = time.process_time()
model = catboost.CatBoostClassifier(
    cat_features=sys.argv[3:],
    thread_count=1,
    verbose=False,
    allow_writing_files=False,
)
risks = model.fit(train, positive).predict_proba(new, thread_count=1)[:, 1]
print(time.process_time() - start, *risks, sep="\n")
