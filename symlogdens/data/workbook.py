"""One sheet of an Excel workbook."""

import fastexcel
import polars as pl

from symlogdens.data.cells import evident_mark, is_number, parse_numbers, settle_mark, tidy
from symlogdens.data.layout import HEAD_ROWS, Layout, Row, find_layout, is_footer
from symlogdens.data.rows import Batch
from symlogdens.data.selection import FileOptions, Selection
from symlogdens.errors import SymlogdensError


def read_workbook(content: bytes, selection: Selection, options: FileOptions) -> Batch:
    """Return the selected columns of the sheet asked for, or else of the first sheet that has numbers."""
    try:
        workbook = fastexcel.read_excel(content)
        sheet, texts, layout = _find_table(workbook, options.sheet)
        # As text a stored number keeps only nine decimals, so text serves only for the other cells.
        floats = workbook.load_sheet(sheet, header_row=None, dtypes="float").to_polars()
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise SymlogdensError(
            f"It cannot be read as a workbook ({cause}); save it again as xlsx or CSV."
        ) from None
    resolved = selection.resolve(layout.names, layout.numeric, take_all=False)
    stop = texts.height
    while stop > layout.start and is_footer(_strip(texts.row(stop - 1)), texts.width):
        stop -= 1
    texts, floats = texts[layout.start : stop], floats[layout.start : stop]
    if texts.width > 1:  # a blank row is not a row with missing values
        filled = texts.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        texts, floats = texts.filter(filled), floats.filter(filled)
    indices = {name: layout.names.index(name) for name in resolved.needed}
    return resolved.batch(
        {
            name: _read_column(
                texts.to_series(at).alias(name), floats.to_series(at), options.decimal
            ).to_numpy()
            for name, at in indices.items()
        }
    )


def _read_column(texts: pl.Series, floats: pl.Series, decimal: str | None) -> pl.Series:
    """Combine a column's stored numbers with the numbers that were typed into it as text."""
    texts = tidy(texts)
    typed = texts.set(floats.is_not_null(), None)
    mark = decimal or settle_mark([typed], None) or "."
    pointed = texts.filter(floats.is_not_null() & texts.str.contains(".", literal=True))
    if mark == "," and typed.count() and evident_mark(pointed) is None:
        # Among typed decimal commas, 15.000 may be typed too, and the reader does not tell which it is.
        return parse_numbers(texts, decimal or settle_mark([pointed], ";") or mark, 1)
    return floats.fill_null(parse_numbers(typed, mark, 1))


def _find_table(workbook: fastexcel.ExcelReader, asked: str | None) -> tuple[str, pl.DataFrame, Layout]:
    if asked is not None and asked not in workbook.sheet_names:
        raise SymlogdensError(f"There is no sheet {asked!r}; choose from {workbook.sheet_names} (--sheet).")
    for sheet in workbook.sheet_names if asked is None else [asked]:
        texts = workbook.load_sheet(sheet, header_row=None, dtypes="string").to_polars()
        rows = [_strip(row) for row in texts.head(HEAD_ROWS).iter_rows()]
        if any(is_number(cell) for row in rows for cell in row):
            return sheet, texts, find_layout(rows)
    raise SymlogdensError("No sheet that was read holds numbers; give a workbook with a table of numbers.")


def _strip(cells: tuple[str | None, ...]) -> Row:
    return [(cell or "").strip() for cell in cells]
