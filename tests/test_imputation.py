import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from laprak.analysis import mice
from laprak.analysis.mice import MiceImputer


@pytest.fixture(scope="module")
def troublesome():
    """Odd names, an odd index, a rare category, and a column that is complete in training."""
    rng, rows = np.random.default_rng(1), 700
    hidden = rng.normal(size=rows)
    groups = np.where(hidden > 0.5, "high", np.where(hidden < -0.5, "low", "middle")).astype(object)
    groups[7], groups[650] = "rare", "only in test rows"
    whole = pd.DataFrame(
        {
            'a: "b", [c]': hidden * 1e7,
            "group": pd.Categorical(groups),
            "sign": pd.Categorical(np.where(hidden > 0, "plus", "minus")),
            "rank": pd.Categorical.from_codes(
                np.digitize(hidden, [-1, 1]), list("zya"), ordered=True
            ),
            "copy": hidden + rng.normal(size=rows) / 20,
        }
    ).set_axis(np.arange(rows) * 3 + 5)
    gaps = rng.random(whole.shape) < 0.15
    gaps[:500, 4] = False
    X = whole.mask(gaps)
    return whole, X, MiceImputer().fit(X[:500])


def test_new_rows_are_filled_from_their_other_values(troublesome):
    whole, X, imputer = troublesome
    filled, gaps = imputer.transform(X[500:]), X[500:].isna()
    assert filled.notna().all().all()
    assert filled.mask(gaps).equals(X[500:])
    number = X.columns[0]
    assert filled[number][gaps[number]].corr(whole[number]) > 0.85
    for name in ("group", "sign", "rank"):
        assert (filled[name] == whole[name][500:])[gaps[name]].mean() > 0.8
    assert set(filled["copy"][gaps["copy"]]) == {X["copy"][:500].median()}
    assert imputer.summary(X, imputer.transform(X)).simple == ("copy",)


@settings(max_examples=10)
@given(st.lists(st.integers(500, 699), min_size=1, max_size=30, unique=True))
def test_no_new_row_affects_another(troublesome, rows):
    _, X, imputer = troublesome
    assert imputer.transform(X.iloc[rows]).equals(imputer.transform(X).iloc[rows])


def test_it_learns_from_rows_beyond_the_256th():
    x = np.arange(1000.0)
    X = pd.DataFrame({"x": x, "y": np.where(x < 20, np.nan, x)})
    filled = MiceImputer().fit(X).transform(pd.DataFrame({"x": [900.0], "y": [np.nan]}))
    assert filled["y"][0] == pytest.approx(900, abs=60)


def test_columns_with_almost_no_values_get_the_median():
    X = pd.DataFrame({"x": np.arange(12.0), "few": [1, 2, 9, *[np.nan] * 9]})
    assert MiceImputer().fit_transform(X)["few"][3:].tolist() == [2] * 9


def test_one_chain_for_many_columns_beats_the_median_and_keeps_rows_apart(monkeypatch):
    rng = np.random.default_rng(0)
    whole = pd.DataFrame(rng.normal(size=(400, 1)) + rng.normal(0, 0.4, (400, 8))).add_prefix("x")
    empty = rng.random(whole.shape) < 0.1
    X = whole.mask(empty)
    imputer = MiceImputer().fit(X[:300])
    filled = imputer.transform(X[300:])
    errors = [(one - whole[300:]).to_numpy()[empty[300:]] for one in (filled, X[300:].fillna(0))]
    # The noise alone would leave 0.4 of 1.08.
    assert np.sqrt(np.mean(errors[0] ** 2) / np.mean(errors[1] ** 2)) < 0.6
    assert imputer.summary(X[300:], filled).shares_models
    monkeypatch.setattr(mice, "CELLS_AT_ONCE", 50)
    assert imputer.transform(X[300:][::-1]).sort_index().equals(filled)
