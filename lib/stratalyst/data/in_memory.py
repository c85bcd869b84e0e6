"""A DataFrame or Series in the place of a file. It is read by the same rules, as the table that it would save as."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from stratalyst.data.cells import clean, key
from stratalyst.data.ids import ID_COLUMNS
from stratalyst.data.layout import InMemory
from stratalyst.data.tables import Row, Table, as_line
from stratalyst.errors import InputError
from stratalyst.survival.outcomes import possible_id_column


def open_table(source: Path | InMemory, words: str = "(?!)", sheet: str | None = None) -> Table:
    """The table in a file or a frame. ``words`` and ``sheet`` are `Table`'s."""
    return FrameTable(source) if isinstance(source, InMemory) else Table(source, words, sheet)


class FrameTable(Table):
    """A frame as rows of text. Its index is the first column, unless it only numbers the rows."""

    def __init__(self, source: InMemory, *, has_ids: bool = True) -> None:
        frame = source.value
        if isinstance(frame, pd.Series):
            frame = frame.to_frame("label" if frame.name is None else frame.name)
        if not isinstance(frame, pd.DataFrame) or frame.empty or frame.columns.nlevels > 1:
            raise InputError(
                f"{source.name} must be a DataFrame with rows, and with one row of column names."
            )
        if _only_numbers_rows(frame, has_ids):
            self.content = frame
        else:
            names = ["id" if name is None else str(name) for name in frame.index.names]
            self.content = frame.reset_index(names=names, allow_duplicates=True)
        self.path, self.name, self.separator = Path(), source.name, "\t"
        self.header = [clean(str(name)) for name in self.content.columns]
        self.preamble, self.gct_sizes = [], []
        self._width, self._used = len(self.header), list(range(len(self.header)))
        n_head = 1 + 100 // (1 + len(self.header) // 2000)
        self.head = [[clean(cell) for cell in line.split("\t")] for line in islice(self.lines(), n_head)]

    def lines(self, with_header: bool = False) -> Iterator[str]:
        """A frame's column names are never data, whatever ``with_header`` says."""
        return _lines(self.content)

    def count_rows(self) -> int:
        return len(self.content)

    def numbers_and_texts(
        self, numeric: list[int], others: list[int]
    ) -> tuple[pd.DataFrame, list[Row]] | None:
        """If the ``numeric`` columns are typed as numbers: those as they are, and the ``others`` as rows of text."""
        if not all(map(pd.api.types.is_numeric_dtype, set(self.content.dtypes.iloc[numeric]))):
            return None
        texts = [line.split("\t") for line in _lines(self.content.iloc[:, others])]
        return self.content.iloc[:, numeric], texts


def _lines(frame: pd.DataFrame) -> Iterator[str]:
    size = 1 + 200_000 // frame.shape[1]
    for start in range(0, len(frame), size):
        cells = frame.iloc[start : start + size].to_numpy(object, copy=True)
        cells[pd.isna(cells)] = ""
        yield from map(as_line, cells)


def _only_numbers_rows(frame: pd.DataFrame, has_ids: bool) -> bool:
    """Whether the index holds row numbers. Unnamed whole numbers with gaps count as ids only if no column could."""
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        return False
    if not has_ids or frame.index.sort_values().equals(pd.RangeIndex(len(frame))):
        return True
    starts_with_text = frame.shape[1] > 1 and not pd.api.types.is_numeric_dtype(frame.dtypes.iloc[0])
    named = any(key(str(name)) in ID_COLUMNS.split() for name in frame.columns)
    return starts_with_text or named or possible_id_column(frame) is not None
