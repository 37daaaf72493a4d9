"""Print the accuracy tables of docs/likelihood.md."""

import argparse

from joblib import Memory

from benchmarks.accuracy.held_out import report_held_out
from benchmarks.accuracy.robustness import report_robustness
from benchmarks.accuracy.simulated import report_simulated

parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("--only", choices=["laws", "real", "robustness"], help="run one part")
parser.add_argument("--seed", type=int, default=0, help="the first seed")
parser.add_argument("--cache", help="a folder that keeps the peers' scores between runs")
options = parser.parse_args()
remember = Memory(options.cache, verbose=0).cache

if options.only in (None, "laws"):
    report_simulated(options.seed, remember)
if options.only in (None, "real"):
    report_held_out(remember)
if options.only in (None, "robustness"):
    report_robustness(options.seed)
