"""The templates, given results that the default data never produce."""

import pandas as pd
import pytest
from prose import say, stored

from laprak.analysis.describe import describe_data
from laprak.report import wording
from laprak.report.numbers import number, percent, short
from laprak.results.reading import Dependence
from laprak.workspace.authorship import OwnWork


def errors(*values):
    return {10 * at: {"oob_error": value} for at, value in enumerate(values, start=1)}


@pytest.mark.parametrize(
    ("models", "best", "expected"),
    [
        (errors(0.05), 10, "Model dengan nbagg = 10 memiliki galat OOB sebesar 0,0500."),
        (
            errors(0.05, 0.04),
            20,
            "turun dari 0,0500 pada nbagg = 10 menjadi 0,0400 pada nbagg = 20",
        ),
        (errors(0.04, 0.04, 0.05), 10, "justru naik dari 0,0400 pada nbagg = 10 menjadi 0,0500"),
        (errors(0.04, 0.04), 10, "sama pada semua nilai nbagg yang dicoba, yaitu 0,0400"),
        (
            errors(0.05, 0.03, 0.06, 0.03, 0.04, 0.03),
            20,
            "terendahnya 0,0300 pada nbagg = 20, 40, dan 60",
        ),
    ],
)
def test_the_course_of_the_oob_error(models, best, expected):
    text = say("bab4/model", models, best)
    assert expected in text
    assert ("pohon-pohon pertama" in text) == (len(models) > 1)


def test_the_choice_of_the_best_model():
    assert "meskipun pohonnya bukan yang terbanyak" in say("bab4/perbandingan", errors(0.03, 0.04))
    assert "bukan yang terbanyak" not in say("bab4/perbandingan", errors(0.04, 0.03), 20)
    assert "dicapai bersama oleh nbagg = 10 dan 20" in say("bab4/perbandingan", errors(0.03, 0.03))
    assert "Hanya satu nilai nbagg" in say("bab4/perbandingan", errors(0.03))
    assert "manakah yang terbaik" not in say("bab1/rumusan_masalah", errors(0.03))


def test_a_better_test_score_does_not_change_the_choice():
    models = {
        10: {"oob_error": 0.03, "test": {"confusion": [[128, 9], [1, 71]]}},
        20: {"oob_error": 0.04, "test": {"confusion": [[129, 8], [1, 71]]}},
    }
    text = say("bab4/perbandingan", models)
    assert "terbaik justru dicapai oleh nbagg = 20" in text
    assert "1 dari 209 baris uji" in text


def test_ties():
    none, two = {"tied_test_rows": 0}, {"tied_test_rows": 2}
    assert "seri memang tidak mungkin" in say("bab4/evaluasi", {11: none, 21: none})
    assert "Tidak ada baris uji yang suaranya seri" in say("bab4/evaluasi", {11: none, 20: none})
    assert "terjadi pada 2 baris uji untuk nbagg = 20." in say("bab4/evaluasi", {11: none, 20: two})
    assert "Semua model menghasilkan matriks konfusi yang sama" in say(
        "bab4/evaluasi", {1: none, 3: none}
    )


def test_rows_never_out_of_bag_are_counted():
    text = say("bab4/model", {3: {"never_oob": 120, "oob_rows": 370}})
    assert "120 baris pada nbagg = 3 tidak pernah menjadi OOB sehingga tidak ikut dinilai" in text


def test_every_shortcut_for_large_data_is_stated():
    results = stored()
    binned = say(
        "bab4/model", {10: {"base_tree": "binned", "tree_settings": {"min_samples_leaf": "5"}}}
    )
    assert "255 selang kuantil" in binned
    assert "min_samples_leaf=5" in binned
    curve = results["learning_curve"] | {"sampled": True}
    assert "hanya dihitung sampai dengan sampel" in say("bab4/kurva_belajar", learning_curve=curve)
    imputation = results["imputation"] | {"learned_rows": 300}
    assert "sampel acak 300 dari 490" in say("bab4/nilai_hilang", imputation=imputation)
    importance = results["importance"] | {"rows": 200}
    assert "sampel berstrata 200 dari 209" in say("bab4/kepentingan", importance=importance)


def test_the_conclusion_reports_a_baseline_that_won():
    uncertainty = stored()["uncertainty"]
    lost = {"against": "random_forest", "gain": -0.05, "p_value": 0.01}
    uncertainty["paired"] = [*uncertainty["paired"][:2], lost]
    text = say("bab5/kesimpulan", uncertainty=uncertainty)
    assert "nyata lebih tinggi daripada galat Random Forest" in text
    assert "patut dikaji lebih lanjut" in say("bab5/saran", uncertainty=uncertainty)


def test_a_p_value_printed_as_the_bound_is_not_called_smaller():
    uncertainty = stored()["uncertainty"]
    uncertainty["paired"] = [{"against": "tree", "gain": 0.1, "p_value": 2 / 2001}]
    assert "(nilai-p = 0,0010)" in say("bab4/ketidakpastian", uncertainty=uncertainty)


def test_an_undefined_metric_is_said_to_be():
    never = {"confusion": [[137, 0], [72, 0]], "precision": None, "recall": 0.0, "f1": 0.0}
    text = say("bab4/evaluasi", {10: {"test": never}})
    assert "Presisi tidak terdefinisi karena tidak ada baris yang diprediksi positif" in text
    assert "presisi tidak terdefinisi" in say("bab5/kesimpulan", {10: {"test": never}})


def test_bagging_that_gained_nothing_says_so():
    baselines = stored()["baselines"]
    better = baselines["tree"] | {"confusion": [[136, 1], [0, 72]], "accuracy": 208 / 209}
    text = say("bab4/pembanding", baselines=baselines | {"tree": better})
    assert "tidak mengurangi banyaknya kesalahan" in text
    assert "lebih rendah daripada akurasi pohon tunggal (0,9952)" in text


def test_bagging_that_lost_to_a_flawless_tree_says_so():
    baselines = stored()["baselines"]
    perfect = baselines["tree"] | {"confusion": [[137, 0], [0, 72]], "accuracy": 1.0}
    text = say("bab4/pembanding", baselines=baselines | {"tree": perfect})
    assert "lebih rendah daripada akurasi pohon tunggal (1,0000)" in text
    assert "tidak mengurangi banyaknya kesalahan" in text


@pytest.mark.parametrize(
    ("cost_fn", "expected"),
    [(10, "Recall menjadi ukuran utama"), (0.1, "Presisi menjadi ukuran utama")],
)
def test_the_dearer_error_leads(cost_fn, expected):
    threshold = stored()["threshold"] | {"cost_fn": cost_fn, "what_if": []}
    assert expected in say("bab4/ambang", threshold=threshold)


def test_the_conclusion_gives_the_main_measure_at_the_recommended_threshold():
    threshold = stored()["threshold"] | {"cost_fn": 5, "value": 0.21, "is_proven": True}
    threshold["intervals"]["recall"] |= {"estimate": 0.875, "low": 0.7821, "high": 0.9384}
    text = say("bab5/kesimpulan", threshold=threshold)
    for part in ("ambang 0,21", "0,8750", "0,7821", "0,9384", "presisi 0,8554"):
        assert part in text
    assert "0,9861" not in text


def with_auc(estimate, low, high):
    uncertainty = stored()["uncertainty"]
    uncertainty["intervals"]["auc"] |= {"estimate": estimate, "low": low, "high": high}
    return uncertainty


def finding(code, value):
    check = {"code": code, "status": "found", "value": value, "limit": 0.5}
    others = [other for other in stored()["checks"] if other["code"] != code]
    return {"checks": [*others, check], "findings": [check]}


@pytest.mark.parametrize("section", ["bab4/roc", "bab5/kesimpulan"])
def test_an_auc_is_praised_no_more_than_its_lower_bound(section):
    assert "sangat baik" in say(section, uncertainty=with_auc(0.85, 0.81, 0.89))
    text = say(section, uncertainty=with_auc(0.85, 0.72, 0.95))
    assert "dapat diterima" in text and "sangat baik" not in text
    text = say(section, uncertainty=with_auc(0.85, 0.47, 1))
    assert "belum membuktikan" in text and "sangat baik" not in text
    no_skill = finding("no_better_than_baseline", 0.49)
    assert "sangat baik" not in say(section, uncertainty=with_auc(0.85, 0.81, 0.89), **no_skill)


def test_no_threshold_is_recommended_for_a_model_without_skill():
    changes = finding("no_better_than_baseline", 0.49)
    changes["threshold"] = stored()["threshold"] | {"is_proven": True}
    assert "Tidak ada ambang" in say("bab4/ambang", **changes)
    assert "ambang 0,38" not in say("bab5/kesimpulan", **changes)


@pytest.mark.parametrize("section", ["bab4/kurva_belajar", "bab5/kesimpulan"])
@pytest.mark.parametrize("diagnosis", ["good", "overfit", "underfit", "unclear"])
def test_each_chapter_gives_the_one_fit_verdict(section, diagnosis):
    phrases = {
        "good": "tergolong good fit",
        "overfit": "tergolong overfit",
        "underfit": "tergolong underfit",
        "unclear": "kecocokan model belum dapat dipastikan",
    }
    text = say(section, fit=stored()["fit"] | {"diagnosis": diagnosis})
    assert [name for name, phrase in phrases.items() if phrase in text] == [diagnosis]


@pytest.mark.parametrize(
    ("oob_error", "expected"), [(0.04, "sejalan"), (0.2, "lebih baik,"), (0.0, "lebih buruk")]
)
def test_oob_and_test_error_are_compared(oob_error, expected):
    # The test error is 9 of 209.
    assert expected in say("bab4/perbandingan", errors(oob_error))


def test_the_lowest_oob_error_is_named_when_folds_chose_another_model():
    step = {"name": "SMOTE", "role": "resample", "settings": {}, "columns": []}
    models = {
        n: own | {"preparation": {"steps": [step]}} for n, own in errors(0.05, 0.03, 0.04).items()
    }
    comparison = stored()["comparison"] | {"cv_errors": [0.06, 0.06, 0.05]}
    assert "0,0300 pada nbagg = 20" in say("bab4/model", models, 30, comparison=comparison)


def test_a_tied_vote_does_not_agree_with_the_actual_class():
    votes = stored()["models"][-1]["votes"] | {"uncertain_actual": "malignant"}
    assert "sesuai dengan" in say("bab4/roc", {100: {"votes": votes}})
    votes["uncertain_votes"] = {"malignant": 50, "benign": 50}
    text = say("bab4/roc", {100: {"votes": votes}})
    assert "undian" in text and "sesuai dengan" not in text


def test_the_worked_split_is_the_one_on_paper():
    def node(benign, malignant):
        counts = {"benign": benign, "malignant": malignant}
        return {"rows": benign + malignant, "is_leaf": False, "counts": counts}

    root = node(6, 4) | {
        "predictor": "Mitoses",
        "at_most": 2.5,
        "yes": node(5, 0),
        "no": node(1, 4),
    }
    text = say("bab4/model", {10: {"first_tree": root}})
    assert "(6/10)² − (4/10)² = 0,4800" in text
    assert "(5/10) × 0,3200 = 0,1600" in text
    assert "di atas 2,5, maka 4 dari 5" in text


def test_the_advice_leaves_out_what_the_author_did():
    own = OwnWork("code", "09_saya.ipynb", "GradientBoostingClassifier().fit(X, y)")
    assert "boosting" in say("bab5/saran")
    assert "boosting" not in say("bab5/saran", own_work=[own])


@pytest.mark.parametrize("still_falling", [True, False])
def test_more_rows_are_advised_only_while_the_curve_falls(still_falling):
    curve = stored()["learning_curve"] | {"still_falling": still_falling}
    assert ("tambahan mungkin berguna" in say("bab5/saran", learning_curve=curve)) == still_falling


@pytest.mark.parametrize(
    ("auc", "band"),
    [
        (0.5, "chance"),
        (0.69, "poor"),
        (0.7, "acceptable"),
        (0.8, "excellent"),
        (0.89996, "outstanding"),
    ],
)
def test_auc_bands_follow_the_printed_value(auc, band):
    assert wording.auc_band(auc) == band


def test_a_change_too_small_to_print_is_no_change():
    assert wording.trend([0.97951, 0.97952]) == "equal"


def test_numbers():
    values = (0.04286, 13.47, 1234.5, 8_400_000.0, 699, 0, -0.5, 0.00004, 1.2e-14)
    assert (
        " ".join(map(number, values))
        == "0,0429 13,47 1234,50 8.400.000 699 0 −0,5000 0,000040 1,2×10⁻¹⁴"
    )
    assert [percent(share) for share in (0.7, 1, 0, 0.95694, 0.99999)] == [
        "70%",
        "100%",
        "0%",
        "95,69%",
        "99,999%",
    ]
    assert [short(value) for value in (10, 0.5, 2_000_000)] == ["10", "0,5", "2.000.000"]


@pytest.mark.parametrize(
    ("means", "expected"),
    [((0, 0.7, 0.3, 1), "mixed"), ((0, 0.5, 0.48, 1), "rises"), ((1, 0.5, 0.52, 0), "falls")],
)
def test_a_curve_that_turns_back_has_no_direction(means, expected):
    curve = Dependence(
        predictor="x", is_ordered=True, of_class=None, rows=9, values=(1, 2, 3, 4), means=means
    )
    assert wording.direction(curve) == expected


@pytest.mark.parametrize(("means", "step"), [((0, 1, 2, 3), None), ((9, 8, 1, 0), 1)])
def test_a_jump_is_not_read_as_a_gradual_trend(means, step):
    curve = Dependence(
        predictor="x", is_ordered=True, of_class=None, rows=9, values=(1, 2, 3, 4), means=means
    )
    assert wording.steepest(curve) == step


def test_mice_is_not_named_where_no_model_was_fitted():
    simple = stored()["imputation"] | {"modelled": [], "simple": ["Bare.nuclei"]}
    for section in ("bab3/langkah", "bab5/kesimpulan"):
        text = say(section, imputation=simple)
        assert "dengan median" in text and "MICE" not in text


@pytest.mark.parametrize(
    ("errors", "said"),
    [
        ([0.3, 0.28, 0.25, 0.26], "Nilai terendahnya, 0,2500"),
        ([0.3, 0.28, 0.27, 0.26], "(0,2800), tetapi selisihnya tidak melebihi sepersepuluh"),
        ([0.5, 0.4, 0.27, 0.26], "(0,4000), tetapi kurvanya sudah melandai"),
        ([0.5, 0.4, 0.35, 0.26], "(0,4000), tetapi selisihnya tidak nyata"),
    ],
)
def test_a_curve_that_turns_up_is_not_said_to_fall(errors, said):
    curve = stored()["learning_curve"] | {"validation_error": errors, "still_falling": False}
    assert said in say("bab4/kurva_belajar", learning_curve=curve)


def test_numbers_that_may_be_codes_are_a_caveat():
    X = pd.DataFrame({"ras": [1.0, 2, 3, None], "rokok": [0, 1, 1, 0], "anak": [0, 1, 2, 4]})
    X["suhu"] = [0.5, 1.5, 2.5, 2.5]
    found = describe_data(X, pd.Series([1.0, 2, 4, 3])).code_like
    assert found == {"ras": (1, 2, 3), "rokok": (0, 1)}
    text = say("bab3/variabel", description=stored()["description"] | {"code_like": found})
    assert "Variabel ras hanya bernilai beberapa bilangan bulat" in text
    assert "bilangan bulat" not in say("bab3/variabel")


def test_pooled_categories_are_named_as_a_cause_of_the_gap():
    fit, usual = stored()["fit"] | {"diagnosis": "overfit"}, "lazim pada pohon yang dalam"
    assert usual in say("bab4/kurva_belajar", fit=fit)
    text = say("bab4/kurva_belajar", {100: {"pooled_columns": ["kota"]}}, fit=fit)
    assert "penggabungan kategori pada kota" in text
    assert usual not in text


@pytest.mark.parametrize("section", ["bab4/pemeriksaan", "bab5/kesimpulan"])
def test_subjects_with_several_rows_are_a_caveat(section):
    caveat = "pengenal id hanya memiliki 85 nilai berbeda"
    assert caveat in say(section, data=stored()["data"] | {"recurring": {"id": 85}})
    assert caveat not in say(section)


def test_imbalance_does_not_disown_the_measure_that_the_conclusion_leads_with():
    imbalance = {"code": "imbalance", "status": "found"}
    rare, common = ({"benign": 699 - n, "malignant": n} for n in (99, 600))
    for classes, is_disowned in ((rare, True), (common, False)):
        changes = {"findings": [imbalance], "data": stored()["data"] | {"classes": classes}}
        assert ("bukan ukuran utama" in say("bab4/evaluasi", **changes)) == is_disowned
        leads = "akurasi sebagai ukuran utama" in say("bab5/kesimpulan", **changes)
        assert leads != is_disowned
