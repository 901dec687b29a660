"""The baseline of BenchmarkRatioScikitLearn. Reads a problem as JSON, and writes least CPU times and a result."""

import json
import sys
import time

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern

problem = json.load(sys.stdin)
x, y, batch = (np.array(problem[name]) for name in ("X", "Y", "Batch"))
length = problem["Length"]
kernel = Matern(length, nu=2.5) if problem["Kernel"] == "matern52" else RBF(length)
model = GaussianProcessRegressor(kernel, alpha=problem["Noise"], optimizer=None)


def rollout():
    state = np.zeros(y.shape[1])
    for row in batch[: problem["Steps"]]:
        state = model.predict(np.concatenate([row[: -len(state)], state])[None])[0]
    return state


def least(work):
    times = []
    for _ in range(problem["Rounds"]):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


json.dump(
    {
        "Fit": least(lambda: model.fit(x, y)),
        "Rollout": least(rollout),
        "Batch": least(lambda: model.predict(batch)),
        "BatchStd": least(lambda: model.predict(batch, return_std=True)),
        "Final": rollout().tolist(),
    },
    sys.stdout,
)
