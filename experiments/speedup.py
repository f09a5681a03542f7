"""How much faster is the fast engine than at the last release, per core?

Each version runs in its own process. They take short turns, so that both meet the same load, and are timed
by CPU time. This needs the git history.
"""

import io
import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import median

from common import start

import fairdice as fd

RELEASE = "21d2092"
ROOT = Path(__file__).parents[1]

# Uses only what both versions have. A line in: a case and a time. A line out: its figures.
WORKER = """
import json, sys, time
resource = sys.platform != "win32" and __import__("resource")
import fairdice as fd
from fairdice.physics.engine import prepare
from fairdice.shapes.builders.planed import planed
for line in sys.stdin:
    die, table, throw, seconds = json.loads(line)
    if line != globals().get("last"):
        die = fd.read_die(die) if isinstance(die, str) else planed(*die)
        tosser, last, count = prepare("fast", die, fd.Table(*table), fd.Throw(*throw)), line, 256
    while True:
        began = time.process_time()
        steps = tosser.toss(0, 0, count).steps
        if (spent := time.process_time() - began) > seconds / 2:
            break
        count *= 2
    peak = resource and resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([count / spent, steps / count, megabytes]), flush=True)
"""
ROLL = 60, 0.6, 60
TABLES = {"hard": (0.45, 0.08, 0.005), "felt": (0.35, 0.6, 0.02)}


def cases() -> list[tuple]:
    cuts = fd.read_die("sphere:faces=13,radius=10").hull.ball_cuts
    dice = {
        "sphere d13": (cuts[:, :3].tolist(), cuts[:, 3].tolist(), 10),
        "coin": "coin:radius=10,length=11",
        "d100": "voronoi:faces=100,radius=10",
        "d7 prism": "prism:sides=5,radius=10,length=15.8",
        "d13 prism": "prism:sides=11,radius=10,length=18",
        "d6": "d6",
        "d20": "d20",
    }
    return [(name, table, die, TABLES[table], ROLL) for name, die in dice.items() for table in TABLES]


def ask(worker: subprocess.Popen, case: list) -> list[float]:
    print(json.dumps(case), file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def main(arguments: list[str] | None = None) -> None:
    experiment = start(__file__, __doc__, arguments)
    turns, seconds = (1, 0.001) if experiment.quick else (3, 0.15)
    with tempfile.TemporaryDirectory() as folder:
        todo = [("reference prism", "", "prism:sides=3,radius=10,length=10", (0.5, 0.4), (40, 0.31, 41))]
        trees = [ROOT]
        if not experiment.quick:
            archive = subprocess.check_output(["git", "archive", RELEASE, "fairdice"], cwd=ROOT)
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(folder, filter="data")
            trees, todo = [Path(folder), ROOT], todo + cases()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        workers = [subprocess.Popen([sys.executable, "-c", WORKER], cwd=tree, **pipes) for tree in trees]
        rows = []
        for name, table, *case in todo:
            runs = [[ask(worker, [*case, seconds]) for worker in workers] for _ in range(turns)]
            ratio = median(run[-1][0] / run[0][0] for run in runs)
            (_, steps_then, _), (_, steps, megabytes) = runs[-1][0], runs[-1][-1]
            rate = median(run[-1][0] for run in runs)
            rows.append(
                (name, table, round(rate), round(ratio, 2), *map(round, (steps_then, steps, megabytes)))
            )
        for worker in workers:
            worker.communicate()
    header = "die", "table", "tosses/s/core", "× release", "steps a toss then", "now", "peak MB so far"
    experiment.save_table(header, rows)


if __name__ == "__main__":
    main()
