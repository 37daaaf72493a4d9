"""Example 4.4: peak and volume of 77 spring floods, with rational log-derivatives."""

import symlogdens as sld
from paper_examples.bivariate import rerun
from paper_examples.kernel import KernelEstimate


def run(report):
    data = report.data("flood")
    paper, default = rerun(report, "4.4", data, figure=10, nu=(5, 5), p=6, delta=2, margin=0.5)
    report.score("4.4", "SSD", 0.0265, sld.ssd(paper.signed, data), sld.ssd(default, data))
    report.score("4.4", "SSD of the kernel estimate", 0.0782, KernelEstimate(data).ssd())
    report.remarks.append(
        "4.4: the paper states no support. Ours ends half a deviation beyond the data, at roots of D."
    )
