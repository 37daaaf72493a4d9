"""Example 3.1: 3,000 points from a mixture of two bivariate normal laws."""

import numpy as np
from scipy import stats

import symlogdens as sld
from paper_examples.bivariate import rerun
from paper_examples.kernel import KernelEstimate

PARTS = [
    stats.multivariate_normal([-1.1, -0.1], [[0.33, 0.03], [0.03, 0.33]]),
    stats.multivariate_normal([0.2, 1.2], [[0.4, 0.04], [0.04, 0.4]]),
]


def true_pdf(points):
    return (PARTS[0].pdf(points) + PARTS[1].pdf(points)) / 2


def draw(seed):
    rng = np.random.default_rng(seed)
    first, second = (part.rvs(3000, random_state=rng) for part in PARTS)
    return np.where(rng.random((3000, 1)) < 0.5, first, second)


def scores(data):
    """SSD and ISD of the paper's method, the default and the kernel estimate."""
    paper = sld.fit(data, method="moments", nu=(5, 3), delta=0, p=7, boundary="drop").signed
    default, kernel = sld.fit(data), KernelEstimate(data)
    axis, step = np.linspace(-5, 5, 301, retstep=True)
    kernel_isd = (
        np.square(kernel.on_grid(axis, axis) - true_pdf(np.dstack(np.meshgrid(axis, axis)))).sum() * step**2
    )
    return [
        [sld.ssd(paper, data), sld.ssd(default, data), kernel.ssd()],
        [sld.isd(paper, true_pdf), sld.isd(default, true_pdf), kernel_isd],
    ]


def run(report):
    rerun(report, "3.1", draw(0), figure=2, nu=(5, 3), p=7, exact=true_pdf)
    ssd, isd = np.median([scores(draw(seed)) for seed in range(10)], axis=0)
    report.score("3.1", "SSD", 0.0249, ssd[0], ssd[1])
    report.score("3.1", "SSD of the kernel estimate", 0.1147, ssd[2])
    report.score("3.1", "ISD", 0.0006, isd[0], isd[1])
    report.score("3.1", "ISD of the kernel estimate", 0.0011, isd[2])
    report.remarks.append(
        "3.1: the paper's sample is not published; our SSD and ISD are medians of ten samples."
    )
