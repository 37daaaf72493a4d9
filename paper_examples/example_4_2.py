"""Example 4.2: cement content and strength of 1,030 concrete mixtures."""

import symlogdens as sld
from paper_examples.bivariate import rerun
from paper_examples.kernel import KernelEstimate


def run(report):
    data = report.data("concrete")
    paper, default = rerun(report, "4.2", data, figure=6, nu=(4, 3), p=6)
    report.score("4.2", "SSD", 0.0886, sld.ssd(paper.signed, data), sld.ssd(default, data))
    report.score("4.2", "SSD of the kernel estimate", 0.1369, KernelEstimate(data).ssd())
