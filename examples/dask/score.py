"""Scores the rows of a .npy file with a model of one input and one output, on a Dask cluster."""

import argparse
from contextlib import ExitStack
from typing import Any

import numpy as np
from distributed import Client, LocalCluster, progress
from numpy.typing import NDArray

import fusec


def score(model: fusec.Model, rows: NDArray[Any]) -> NDArray[Any]:
    shape = model.inputs[0].shape
    if shape and shape[0] == 1:  # the model was exported for one row at a time
        return np.concatenate([model(row[np.newaxis]) for row in rows])
    return np.asarray(model(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("rows", help="a .npy file, with a row for each example")
    parser.add_argument("scores", help="the .npy file to write")
    parser.add_argument("--batch", type=int, default=1024, help="rows in a task (default: 1024)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="default: start a local cluster")
    parser.add_argument("--workers", type=int, help="the local cluster's processes")
    options = parser.parse_args()

    model = fusec.load(options.model)
    rows = np.load(options.rows, mmap_mode="r")
    with ExitStack() as stack:
        cluster = options.scheduler or stack.enter_context(
            LocalCluster(n_workers=options.workers, host="127.0.0.1", dashboard_address=None)
        )
        client = stack.enter_context(Client(cluster))
        # Each worker unpickles the model once, and compiles it for its own processor.
        shared = client.scatter(model, broadcast=True, hash=False)
        tasks = [
            client.submit(score, shared, np.array(rows[start : start + options.batch]), pure=False)
            for start in range(0, len(rows), options.batch)
        ]
        progress(tasks)
        np.save(options.scores, np.concatenate(client.gather(tasks)))
        print(f"\nScored {len(rows)} rows on {len(client.nthreads())} workers")


if __name__ == "__main__":
    main()
