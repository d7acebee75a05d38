"""Times glum's fit with standard errors, for the benchmark `errors`.

Usage: python time_glum.py ROWS.bin FEATURES FAMILY...
"""

import sys
import time

import numpy as np
from glum import GeneralizedLinearRegressor

rows = np.fromfile(sys.argv[1], dtype=">f8").reshape(-1, int(sys.argv[2]) + 2)
features = np.asfortranarray(rows[:, 2:], dtype=float)
labels = {"binomial": rows[:, 0].astype(float), "poisson": rows[:, 1].astype(float)}
del rows
for family in sys.argv[3:]:
    start = time.perf_counter()
    model = GeneralizedLinearRegressor(family=family, alpha=0).fit(features, labels[family])
    model.std_errors(features, labels[family], robust=False)
    print(f"{family}: glum {time.perf_counter() - start:.1f} s", flush=True)
