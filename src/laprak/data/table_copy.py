"""The analysed table as it is handed in: its predictors, target and order, and nothing else."""

import io
import json

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from laprak.common.spreadsheet_text import as_text_cell
from laprak.data.dataset import Dataset, levels_of
from laprak.results.data import DataSummary


def write_copy(dataset: Dataset) -> tuple[bytes, bytes]:
    """A CSV of the row numbers and the columns, and the JSON that gives them their types.

    Rows to be predicted come last, without a target.
    """
    frame = pd.concat([dataset.X, dataset.y], axis=1)
    types = {"summary": dataset.summary.model_dump(mode="json"), "levels": dataset.levels}
    if dataset.new is not None:
        frame, types["new_levels"] = pd.concat([frame, dataset.new]), levels_of(dataset.new)
    columns = [("row", frame.index.to_series()), *frame.items()]
    if dataset.time is not None:
        columns.append(("time", dataset.time.reset_index(drop=True).reindex(range(len(frame)))))
    arrays = [
        pa.array(column, from_pandas=True)
        if pd.api.types.is_numeric_dtype(column)
        else pa.array(
            column.map(as_text_cell, "ignore").astype(object), pa.string(), from_pandas=True
        )
        for _, column in columns
    ]
    written = io.BytesIO()
    csv.write_csv(pa.table(arrays, [as_text_cell(name) for name, _ in columns]), written)
    return written.getvalue(), json.dumps(types, indent=1, ensure_ascii=False).encode()


def read_copy(table: bytes, types: bytes) -> Dataset:
    described = json.loads(types)
    summary, levels = DataSummary.model_validate(described["summary"]), described["levels"]
    names = [*summary.predictors, summary.target]
    kinds = [pa.int64(), *(pa.string() if name in levels else pa.float64() for name in names)]
    kinds += [pa.float64()] if summary.time_column else []
    schema = pa.schema([(str(at), kind) for at, kind in enumerate(kinds)])
    read = csv.read_csv(
        io.BytesIO(table),
        csv.ReadOptions(column_names=schema.names, skip_rows=1),
        convert_options=csv.ConvertOptions(
            column_types=schema, null_values=[""], strings_can_be_null=True
        ),
    ).to_pandas()
    read = read.set_axis(pd.Index(read.pop("0").to_numpy()))
    time = read.pop(schema.names[-1]).rename(None) if summary.time_column else None

    def typed(frame: pd.DataFrame, levels: dict[str, list[str]]) -> pd.DataFrame:
        for name, known in levels.items():
            kind = pd.CategoricalDtype(known, ordered=summary.predictors.get(name) == "ordinal")
            frame[name] = frame[name].map({as_text_cell(one): one for one in known}).astype(kind)
        return frame

    read, new = read.set_axis(names, axis=1), None
    if "new_levels" in described:
        new = typed(read.iloc[summary.rows :, :-1], described["new_levels"]).reset_index(drop=True)
    frame = typed(read.iloc[: summary.rows], levels)
    time = None if time is None else time.iloc[: summary.rows]
    return Dataset(frame[names[:-1]], frame[summary.target], time, summary, new)
