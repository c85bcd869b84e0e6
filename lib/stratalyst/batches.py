"""The columns that are plainly technical, known by their names."""

import re
from typing import Any

_BATCH = re.compile(
    r".*batch.*|((?!.*template).*plate|flowcell|sentrix|(seq|sequencing)run|(scan|hyb[a-z]*|processing|run)date"
    r"|(study|clinical|medical|hospital|collection|recruit[a-z]*|sequencing|tissuesource)?(site|cent(er|re))|hospital|institution|cancercent(er|re)"
    r"|lab|laboratory)(id|name|no|nr|num|number|code|barcode)?"
)


def names_a_batch(column: Any) -> bool:
    """Whether a column's name says batch, plate or site. A tumour's or a biopsy's site is none."""
    return bool(_BATCH.fullmatch(re.sub(r"[^a-z]", "", str(column).lower())))
