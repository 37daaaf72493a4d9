"""Monsalve's Table 1 and Figure 2, for the data that can be had."""

import matplotlib.pyplot as plt
import numpy as np

import symlogdens as sld
from paper_examples.datasets import MissingData

TABLE_1 = {"Ss1": 0.93, "Ss2": 0.88, "Ss3": 0.88, "Ss4": 0.78, "voting": 0.65}
TABLE_1 |= {"T01.1": 0.45, "T03.1": 0.73, "T07.1": 0.30, "T30.1": 0.81, "T60.1": 0.84}
FIGURE_2 = ("Ss3", "T60.1", "voting", "T30.1")


def simulate():
    """His four samples of 157 rows. He does not give the laws of A, B and C, so these are assumed."""
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(100, 15, 157), rng.uniform(20, 80, 157), rng.exponential(10, 157)
    columns = {
        "Ss1": (a + 0.5 * b, c - a, b),
        "Ss2": (a**1.1 + b**1.1, b**0.9 - 10 * c**1.1, a + c + a * c / 1000),
        "Ss3": (a + a * b / 1000, b - np.log(c), 20 * np.log(c + 5)),
        "Ss4": ((a + b) ** 2, (c - b) ** 2, c**2),
    }
    return {name: np.column_stack(values) for name, values in columns.items()}


def run(report):
    simulated = simulate()
    figure, axes = plt.subplot_mosaic(np.reshape(FIGURE_2, (2, 2)), figsize=(8, 8), layout="constrained")
    for name, published in TABLE_1.items():
        try:
            data = simulated[name] if name in simulated else report.data(name)
        except MissingData as missing:
            report.remarks.append(str(missing))
            continue
        scores = []
        for title, method in (("Gram-Schmidt", "gram-schmidt"), ("the default", "likelihood")):
            try:
                density = sld.fit(data, method=method, columns="all")
            except sld.SymlogdensError as refusal:
                scores.append("refused")
                report.remarks.append(f"{name}, {title}: {refusal}")
                continue
            scores.append(sld.fitness(density, data))
            report.formula(f"Monsalve's {name}, {title}", density)
            if name in axes and method == "gram-schmidt":
                density.plot(data, ax=axes[name], kind="fitness").set_title(f"{name}, q = {scores[-1]:.2f}")
        report.score(f"Monsalve {name}", "q", published, *scores)
    report.figure("monsalve_figure_2", figure)
    report.remarks += [
        "Ss1 to Ss4 are simulated with A normal (mean 100, deviation 15), B uniform on (20, 80) "
        "and C exponential (mean 10).",
        "voting has four numeric columns where Monsalve counts five; T03.1 is the lynx series "
        "in two columns, not his 38 by 6 table. Rows with a missing value are left out.",
        "No copy was found of cc10b, cc42a, in50a, T13.1, T17.1, T25.1, T33.1, T35.2, T41.1, T53.1 "
        "and T59.1; T60.1 stands for in50a in Figure 2.",
    ]
