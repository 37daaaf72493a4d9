"""Print the accuracy tables of docs/joint.md."""

import argparse
from itertools import islice
from pathlib import Path

from joblib import Memory

from benchmarks.joint.examples import report_examples
from benchmarks.joint.held_out import report_held_out
from benchmarks.joint.tables import LISTS, choose_tables

# The least and most columns, and the number of data sets.
PARTS = {"pairs": (2, 2, 40), "tables": (3, 8, 12)}

parser = argparse.ArgumentParser(prog="python -m benchmarks.joint", description=__doc__)
parser.add_argument("--only", choices=[*PARTS, "examples"], help="run one part")
parser.add_argument("--list", choices=LISTS, default="report", help="which half of the data sets to use")
parser.add_argument("--recorded", action="store_true", help="fit the recorded values, ties and all")
parser.add_argument("--data", type=Path, help="a folder with the papers' data")
parser.add_argument("--cache", help="a folder that keeps the peers' scores between runs")
options = parser.parse_args()
remember = Memory(options.cache, verbose=0).cache

for part, (least, most, count) in PARTS.items():
    if options.only in (None, part):
        tables = islice(choose_tables(options.list, least, most), count)
        report_held_out(f"Real {part}", tables, options.recorded, remember)
if options.only in (None, "examples"):
    report_examples(options.data)
