"""The default's held-out log-likelihood on real tables, less that of each peer."""

from collections.abc import Callable, Iterable

import numpy as np

import symlogdens as sld
from benchmarks.joint.peers import PEERS, LogDensity
from benchmarks.joint.scores import cross_validate
from benchmarks.joint.tables import Table
from benchmarks.markdown import print_table


def fit_default(rows: np.ndarray) -> LogDensity:
    return sld.fit(rows).logpdf


def report_held_out(title: str, tables: Iterable[Table], recorded: bool, remember: Callable) -> None:
    """Print a row for each table, and summaries. `remember` may cache the peers' scores."""
    lines, leads = [], []
    for table in tables:
        label = [table.name, "{:,} × {}".format(*table.rows.shape)]
        try:
            ours = cross_validate(fit_default, table.rows, recorded)
        except sld.SymlogdensError as refusal:
            lines.append([*label, *[""] * len(PEERS), f"refused: {refusal}"])
            continue
        lead = [ours - remember(cross_validate)(fit, table.rows, recorded) for fit in PEERS.values()]
        leads.append([*lead, min(lead)])
        lines.append([*label, *map("{:+.3f}".format, leads[-1])])
    for name, summary in (("mean", np.mean), ("median", np.median), ("worst", np.min)):
        lines.append([f"**{name}**", "", *map("{:+.3f}".format, summary(leads, axis=0))])
    lines.append(["**ahead on**", "", *(f"{n} of {len(leads)}" for n in np.greater(leads, 0).sum(axis=0))])
    print(f"### {title}: lead in nats a row\n")
    print_table(["data", "size", *PEERS, "best peer"], lines)
