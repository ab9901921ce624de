import dataclasses

import pandas as pd

from farkle_solver.solution.dataframes import advice_dataframe
from farkle_solver.solution.questions import Play


def test_the_frame_from_blocks_is_the_one_that_pandas_would_build():
    plays = [
        Play((1, 5), 150, 4, "roll", 0.6, 0.4, 0.0),
        Play((1, 1), 200, 4, "bank", 0.55, 0.45, 0.05),
    ]
    found, expected = advice_dataframe(plays), pd.DataFrame(map(dataclasses.asdict, plays))
    pd.testing.assert_frame_equal(found, expected)
    for frame in (found, expected):
        frame.loc[0, "win"] = 1.0
        frame.insert(0, "twice", frame["points"] * 2)
        frame.columns.name = "mine"
    pd.testing.assert_frame_equal(found.sort_values("win"), expected.sort_values("win"))
    assert advice_dataframe(plays).columns.name is None
