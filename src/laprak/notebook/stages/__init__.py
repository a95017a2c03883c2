"""What each stock notebook hands on, and the guards that keep the report true of it."""

from laprak.notebook.link import Link
from laprak.notebook.stages.base import Stage
from laprak.notebook.stages.comparing import Comparing, Thresholding, Validating
from laprak.notebook.stages.fitting import Evaluating, Fitting, Residuals, Roc
from laprak.notebook.stages.predicting import Predicting
from laprak.notebook.stages.reading import Imputing, ImputingAsR, Reading
from laprak.notebook.stages.splitting import Splitting
from laprak.notebook.stages.tuning import Choosing, Folding, Tuning
from laprak.workspace.methods import method_of_notebook

STAGES: dict[str | None, type[Stage]] = {
    "01_data": Reading,
    "02_imputasi": Imputing,
    "02_imputasi_r": ImputingAsR,
    "02_tanpa_imputasi": Imputing,
    "02_imputasi_sklearn": Imputing,
    "03_splitting": Splitting,
    "03_validasi": Folding,
    "04_bagging": Fitting,
    "05_evaluasi": Evaluating,
    "05_evaluasi_regresi": Evaluating,
    "06_roc": Roc,
    "06_residual": Residuals,
    "07_perbandingan": Comparing,
    "07_perbandingan_regresi": Comparing,
    "07_pemilihan": Choosing,
    "08_validasi": Validating,
    "08_validasi_ambang": Thresholding,
    "09_prediksi": Predicting,
}


def stage_of(link: Link) -> Stage:
    stock = link.context.stock
    return STAGES.get(stock, Tuning if method_of_notebook(stock) else Stage)(link)


__all__ = ["Comparing", "Predicting", "Validating", "stage_of"]
