"""The bivariate examples of the log-density paper, beside its published scores."""

from pathlib import Path

import numpy as np

import symlogdens as sld
from benchmarks.markdown import print_table
from paper_examples import example_3_1
from paper_examples.datasets import MissingData, load

_REAL = [
    ("4.2", "concrete", {"nu": (4, 3), "delta": 0}, 0.0886),
    ("4.4", "flood", {"nu": 5, "delta": 2}, 0.0265),
]


def report_examples(folder: Path | None) -> None:
    """Example 3.1 is the median of ten samples. `folder` holds the real data, if it is not to be fetched."""
    ssd, isd = np.median([example_3_1.scores(example_3_1.draw(seed)) for seed in range(10)], axis=0)
    results = [
        ("3.1, SSD of `signed`", ssd[0], "published", 0.0249),
        ("3.1, ISD of `signed`", isd[0], "Silverman kernel", isd[2]),
        ("3.1, ISD of the default", isd[1], "Silverman kernel", isd[2]),
    ]
    for example, name, degrees, published in _REAL:
        try:
            data = load(name, folder)
        except MissingData as missing:
            print(f"Example {example} is left out: {missing}\n")
            continue
        signed = sld.fit(data, method="moments", p=6, boundary="drop", **degrees).signed
        results.append((f"{example}, SSD of `signed`", sld.ssd(signed, data), "published", published))
    lines = [[name, f"{a:.3g}", f"{b:.3g} ({other})", f"{a / b:.2f}"] for name, a, other, b in results]
    print("### The paper's examples\n")
    print_table(["score", "ours", "against", "ratio"], lines)
