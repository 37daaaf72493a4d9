"""Example 2.1: a mixture of two beta laws from its exact moments."""

import matplotlib.pyplot as plt
import numpy as np
import sympy
from scipy import stats

import symlogdens as sld


def true_pdf(x):
    return (stats.beta.pdf(x, 2, 20) + stats.beta.pdf(x, 3, 2)) / 2


def moment(k):
    return (sympy.rf(2, k) / sympy.rf(22, k) + sympy.rf(3, k) / sympy.rf(5, k)) / 2


def run(report):
    moments = sld.Moments.from_raw(moment, support=(0, 1))
    paper = sld.dlda(moments, nu=4, delta=4, roots=(0, 1))
    default = sld.approximate(moments)

    x = np.linspace(0, 1, 400)
    figure, ax = plt.subplots(figsize=(6.4, 4), layout="constrained")
    ax.plot(x, true_pdf(x), color="black", label="exact")
    ax.plot(x, paper.pdf(x), "--", label="ν = δ = 4")
    ax.plot(x, default.pdf(x), ":", linewidth=3, label=f"chosen: ν = {default.nu}, δ = {default.delta}")
    ax.set(xlabel="x", ylabel="density")
    ax.legend()
    report.figure("figure_01", figure)

    report.formula("Example 2.1, the paper's method", paper)
    report.formula("Example 2.1, the default", default)
    report.score("2.1", "a₄", 0.147, float(paper.numerator.LC()))
    report.score("2.1", "ISD", None, sld.isd(paper, true_pdf), sld.isd(default, true_pdf))
    report.remarks.append(
        "2.1: the paper prints the a's with the wrong sign, and does not say that 0 and 1 are roots of D."
    )
