"""The four commands. Each imports the library only when it runs, which keeps --help quick."""

import csv
from pathlib import Path
from typing import Annotated, Any

import typer

import symlogdens as sld
from symlogdens.cli import options as o
from symlogdens.cli.report import check_targets, note, print_queries, print_summary, report
from symlogdens.errors import SymlogdensError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
_READING = ("weights", "counts", "nan_policy", "delimiter", "decimal", "encoding", "sheet")


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Closed-form probability densities from data or moments."""
    if version or context.invoked_subcommand is None:
        print(f"symlogdens {sld.__version__}" if version else context.get_help())
        raise typer.Exit


def _reading(context: typer.Context) -> dict[str, Any]:
    """The options of `summarize` among a command's own. A name with a comma is quoted, as in a CSV file."""
    columns = context.params["columns"]
    names = next(csv.reader([columns], skipinitialspace=True)) if columns else None
    return {"columns": names} | {name: context.params[name] for name in _READING}


@app.command()
def fit(
    context: typer.Context,
    files: o.Files,
    columns: o.Columns = None,
    support: Annotated[
        list[str] | None, o.text("LO,HI", "Known ends; leave one empty if unknown. Repeat for each column.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="M", help="likelihood, moments or gram-schmidt.")
    ] = "likelihood",
    max_parameters: Annotated[
        int, typer.Option(metavar="N", help="The most fitted numbers a variable.")
    ] = 30,
    nu: Annotated[str | None, o.text("N", "moments: the degree of N, or one for each column.")] = None,
    delta: Annotated[str | None, o.text("D", "moments: the degree of D, or one for each column.")] = None,
    p: Annotated[
        int | None, typer.Option("--p", metavar="P", help="moments: the adjustment's degree.")
    ] = None,
    roots: o.Roots = None,
    boundary: o.Boundary = None,
    margin: Annotated[float | None, o.text("SD", "moments: widen the sample's range by this much.")] = None,
    weights: o.Weights = None,
    counts: o.Counts = None,
    nan_policy: o.NanPolicy = "omit",
    delimiter: o.Delimiter = None,
    decimal: o.DecimalMark = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    output: o.Output = o.Format.text,
    digits: o.Digits = None,
    plot: o.Plot = None,
    kind: o.Kind = None,
    save: o.Save = None,
    candidates: o.Candidates = False,
) -> None:
    """Fit a density to columns of files, or to saved summaries."""
    from symlogdens.estimators.fit import summary_for

    check_targets([plot, save], files)
    degrees: dict[str, Any] = {
        "nu": o.parse_degrees(nu, "--nu"),
        "delta": o.parse_degrees(delta, "--delta"),
        "p": p,
    }
    pairs = [o.parse_pair(pair) for pair in support or ()]
    summary = summary_for(files, method, **degrees, **_reading(context))
    density = sld.fit(
        summary,
        pairs[0] if len(pairs) == 1 else pairs or None,
        max_parameters,
        method=method,
        roots=o.parse_roots(roots),
        boundary=boundary,
        margin=margin,
        **degrees,
    )
    note(f"Fitted to {summary.count:,} rows of {', '.join(summary.columns)}.")
    report(density, output, digits, plot, kind, save, candidates, summary)


@app.command()
def approximate(
    raw: Annotated[str | None, o.text("M1,M2,...", "Raw moments from order 1, such as 1/2,1/3,1/4.")] = None,
    central: Annotated[
        str | None, o.text("MEAN,M2,...", "The mean, then central moments from order 2.")
    ] = None,
    cumulants: Annotated[str | None, o.text("K1,K2,...", "Cumulants from order 1.")] = None,
    support: Annotated[str | None, o.text("LO,HI", "The ends; by default the whole line.")] = None,
    nu: Annotated[int | None, o.text("N", "The degree of N; by default both degrees are chosen.")] = None,
    delta: Annotated[int | None, o.text("D", "The degree of D.")] = None,
    roots: o.Roots = None,
    boundary: o.Boundary = None,
    output: o.Output = o.Format.text,
    digits: o.Digits = None,
    plot: o.Plot = None,
    save: o.Save = None,
    candidates: o.Candidates = False,
) -> None:
    """Approximate a density from its moments."""
    given = {"from_raw": raw, "from_central": central, "from_cumulants": cumulants}
    given = {source: values for source, values in given.items() if values is not None}
    if len(given) != 1:
        raise SymlogdensError("Give exactly one of --raw, --central and --cumulants.")
    check_targets([plot, save], [])
    ((source, values),) = given.items()
    moments = getattr(sld.Moments, source)(o.split(values or ""), support=o.parse_pair(support or ","))
    if nu is not None and delta is not None:
        density = sld.dlda(moments, nu, delta, o.parse_roots(roots), boundary or "exact")
    elif (nu, delta, roots, boundary) == (None,) * 4:
        density = sld.approximate(moments)
    else:
        raise SymlogdensError(
            "Give both --nu and --delta, or leave the degrees, roots and boundary to the search."
        )
    report(density, output, digits, plot, None, save, candidates)


@app.command()
def summarize(
    context: typer.Context,
    files: o.Files,
    save: Annotated[Path, o.text("OUT.json", "Where to save the summary.")],
    columns: o.Columns = None,
    order: Annotated[int | None, o.text("N", "The highest order of moments to keep; 0 keeps none.")] = None,
    weights: o.Weights = None,
    counts: o.Counts = None,
    nan_policy: o.NanPolicy = "omit",
    delimiter: o.Delimiter = None,
    decimal: o.DecimalMark = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
) -> None:
    """Summarise files in one pass, and merge saved summaries."""
    check_targets([save], [file for file in files if not file.lower().endswith(".json")])
    summary = sld.summarize(files, order=order, **_reading(context))
    summary.save(save)
    print_summary(summary)


@app.command()
def show(
    saved: Annotated[Path, typer.Argument(metavar="SAVED", help="A saved density or summary.")],
    pdf: Annotated[list[str] | None, o.text("X", "The density at X; for several columns X is A,B.")] = None,
    cdf: Annotated[list[str] | None, o.text("X", "The probability up to X.")] = None,
    sf: Annotated[list[str] | None, o.text("X", "The probability above X.")] = None,
    ppf: Annotated[list[str] | None, o.text("P", "The quantile at P.")] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", min=0, help="N random rows.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help="The seed of --sample.")] = None,
    output: o.Output = o.Format.text,
    digits: o.Digits = None,
    plot: o.Plot = None,
    kind: o.Kind = None,
    save: o.Save = None,
    candidates: o.Candidates = False,
) -> None:
    """Print or query a saved density or summary. Queries print one number a line."""
    check_targets([plot, save], [])
    loaded = sld.load(saved)
    queries = {
        name: values for name, values in {"pdf": pdf, "cdf": cdf, "sf": sf, "ppf": ppf}.items() if values
    }
    asked = bool(queries) or sample is not None
    if isinstance(loaded, sld.Summary):
        if set(queries) - {"ppf"} or sample is not None or plot or output not in ("text", "json"):
            raise SymlogdensError(
                f"{saved} is a summary, not a density; run `symlogdens fit` on it with --save."
            )
        if output == "text" and not asked:
            print_summary(loaded)
        report(loaded, output if output == "json" else None, digits, None, None, save, False)
    else:
        report(loaded, None if asked else output, digits, plot, kind, save, candidates)
    print_queries(loaded, queries, sample, seed)
