import pytest
from r_agreement import CASES, compare


@pytest.mark.parametrize("case", CASES)
def test_analisis_r_gives_the_reported_numbers(case):
    gaps = compare(case, seed=77)
    assert len(gaps) == 3
    for gap in gaps:
        assert gap.same_split
        assert gap.oob_rows <= 1 and gap.test_rows <= 1 and gap.auc <= 0.002
