"""One sheet of an Excel workbook."""

import fastexcel
import polars as pl

from symlogdens.data.cells import is_number, parse_numbers, settle_mark, tidy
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
    stored, written = [], []
    for name in resolved.needed:
        values, cells = (
            table.to_series(layout.names.index(name))[layout.start : stop] for table in (floats, texts)
        )
        stored.append(values)
        written.append(tidy(cells.alias(name).set(values.is_not_null(), None)))
    mark = options.decimal or settle_mark(written, None) or "."
    return resolved.batch(
        {
            cells.name: values.fill_null(parse_numbers(cells, mark, 1)).to_numpy()
            for values, cells in zip(stored, written, strict=True)
        }
    )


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
