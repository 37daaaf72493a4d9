"""Example 4.1: farm income and income per head in 2,215 communities."""

import symlogdens as sld
from paper_examples.bivariate import rerun
from paper_examples.kernel import KernelEstimate


def run(report):
    data = report.data("crime")
    paper, default = rerun(report, "4.1", data, figure=4, nu=(4, 3), p=7)
    report.score("4.1", "SSD", None, sld.ssd(paper.signed, data), sld.ssd(default, data))
    report.score("4.1", "SSD of the kernel estimate", None, KernelEstimate(data).ssd())
    report.remarks.append("4.1: the data has 2,215 rows, not the paper's 2,315.")
    report.remarks.append(
        "4.1: at the paper's degrees both marginals have a false second mode, which the adjustment removes."
    )
