"""The files in format-1/, which commit d427c56 wrote, and the streams that they were learnt from and tried on."""

from pathlib import Path

import numpy as np
import pandas as pd

STORED = Path(__file__).parent / "format-1"
START = 1_767_571_200
# Rows of `trial` at which a fault begins, from 1.
SPIKE, BROKEN_LINK, DIP = 400, 900, 1400


def readings(seed: int, rows: int) -> pd.DataFrame:
    """`b` follows `a`, and `c` is noise far from zero."""
    a, b, c = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"a": a, "b": 2 * a + 0.2 * b, "c": 1e6 + c})


def trial() -> pd.DataFrame:
    rows = readings(9, 1600)
    rows.loc[SPIKE - 1, ["a", "b"]] = 15, 30
    rows.loc[BROKEN_LINK - 1, ["a", "b"]] = 1.5, -3
    rows.loc[DIP - 1, "c"] -= 15
    return rows


def timed(rows: pd.DataFrame, first: int = 0) -> pd.DataFrame:
    """A minute apart."""
    return rows.assign(time=START + 60 * (first + np.arange(len(rows))))
