import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

import symlogdens as sld
from tests.laws import PEERS, known


def test_scipy_sees_the_same_law():
    ours, peer = known("gamma").to_scipy(), PEERS["gamma"]
    assert ours.support() == (0, np.inf)
    assert ours.ccdf(80.0) == pytest.approx(peer.sf(80), rel=1e-10, abs=0)
    assert (ours.mean(), ours.variance(), ours.skewness()) == pytest.approx(peer.stats("mvs"))
    assert stats.truncate(ours, lb=5).cdf(7.0) == pytest.approx(1 - peer.sf(7) / peer.sf(5))
    assert ours.sample(4, rng=np.random.default_rng(0)).shape == (4,)


def test_scipy_cannot_take_atoms():
    with pytest.raises(sld.SymlogdensError, match="atoms"):
        known("atoms").to_scipy()


def test_the_plot_draws_the_curve_over_a_histogram_of_unit_area():
    name = r"cost_$ \frac $"
    data = {name: np.random.default_rng(0).normal(40, 8, 2000).round()}
    d = sld.fit(data)
    ax = d.plot(data)
    ax.figure.canvas.draw()
    heights, edges, _ = ax.patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1, abs=0.003)
    assert ax.lines[0].get_ydata() == pytest.approx(d.pdf(ax.lines[0].get_xdata()))
    assert ax.get_xlabel() == name
    plt.close(ax.figure)
