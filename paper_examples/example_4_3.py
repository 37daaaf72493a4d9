"""Example 4.3: distances to roads and to fire points for 581,012 forest cells."""

import symlogdens as sld
from paper_examples.bivariate import rerun


def run(report):
    data = report.data("covertype")
    paper, default = rerun(report, "4.3", data, figure=8, nu=(5, 6), p=7)
    some = data.sample(5000, seed=0)
    report.score("4.3", "SSD on 5,000 random rows", None, sld.ssd(paper.signed, some), sld.ssd(default, some))
    report.remarks.append(
        "4.3: both fits read all rows; the kernel estimate in the figure uses 20,000 of them."
    )
