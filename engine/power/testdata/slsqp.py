"""The power-capping paper's method in SciPy, as the baseline of BenchmarkRatioOptimize.

Prints the seconds that fitting and optimising all sweeps of a file take at best, without reading it.
"""

import csv
import sys
import timeit
from collections import defaultdict

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.optimize import minimize


def best_cap(runs):
    caps, watts, seconds = runs.T
    x = (2 * caps - caps.min() - caps.max()) / (caps.max() - caps.min())
    distinct = np.unique(x)
    power = np.polyfit(x, watts, min(3, len(distinct) - 1))
    time = PchipInterpolator(distinct, [np.median(seconds[x == at]) for at in distinct])
    top = np.polyval(power, 1) * time(1)
    return minimize(lambda at: np.polyval(power, at[0]) * time(at[0]) / top, [1], method="SLSQP", bounds=[(-1, 1)]).x


by_app = defaultdict(list)
with open(sys.argv[1], newline="") as file:
    for row in csv.DictReader(file):
        by_app[row["app"]].append([float(row[name]) for name in ("cap", "power", "time")])
sweeps = [np.array(runs) for runs in by_app.values()]
print(min(timeit.repeat(lambda: [best_cap(runs) for runs in sweeps], number=1, repeat=5)))
