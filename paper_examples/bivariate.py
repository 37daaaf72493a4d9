"""The steps that Examples 3.1 and 4.1 to 4.4 share."""

import symlogdens as sld
from paper_examples import figures


def rerun(report, example, data, figure, nu, p, exact=None, **options):
    """Fit by the paper's method at the paper's degrees, and by the default; draw and print both.

    The figures are numbered `figure` and `figure` + 1, as in the paper.
    """
    summary = sld.summarize(data)
    options = {"method": "moments", "boundary": "drop", "delta": 0} | options
    fitted = sld.fit(summary, nu=nu, p=p, **options)
    default = sld.fit(summary)
    searches = sld.fit(summary, p=0, **options), sld.fit(summary, nu=nu, **options)
    report.figure(f"figure_{figure:02}", figures.stages(data, fitted, *searches, nu, p))
    densities = {"base density": fitted.base.pdf, "paper's method": fitted.pdf, "default": default.pdf}
    report.figure(
        f"figure_{figure + 1:02}", figures.estimates(data, densities | ({"exact": exact} if exact else {}))
    )
    report.formula(f"Example {example}, the paper's method", fitted)
    report.formula(f"Example {example}, the default", default)
    report.score(example, "negative mass", None, fitted.negative_mass, 0)
    return fitted, default
