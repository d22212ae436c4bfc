import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
import pytest

from tests.exports.engines import grow
from treelab.lab.model import log_model, save_model

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
mlflow = pytest.importorskip("mlflow")

TRAINING = {"age": [20.5, 30, 40, None, 30, 30], "zone": [1, 1, 1, 1, 2, None], "idle": [0] * 6}
ROWS = [[20, 1, 0], [41, 1, 0], [None, 1, 0], [30, 2, 0], [30, None, 0], [30, 9, 0]]
FRAME = pd.DataFrame(ROWS, columns=list(TRAINING))


@pytest.fixture(scope="module")
def tree():
    return grow(TRAINING, list("abcdef"), categorical=["zone"])


@pytest.fixture(scope="module")
def folder(tree, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    save_model(tree, folder)
    return folder


def test_a_logged_model_loads_from_its_run(tree, tmp_path, monkeypatch):
    uri = f"sqlite:///{tmp_path}/mlflow.db"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    monkeypatch.chdir(tmp_path)
    client = mlflow.MlflowClient(uri)
    run = client.create_run(client.create_experiment("e", (tmp_path / "artifacts").as_uri()))
    model = mlflow.pyfunc.load_model(log_model(tree, client, run.info.run_id))
    assert model.predict(FRAME).tolist() == tree.predict(FRAME).tolist()


def test_it_takes_integers_gaps_and_each_shape_of_input(tree, folder):
    model, expected = mlflow.pyfunc.load_model(folder), tree.predict(FRAME).tolist()
    for rows in FRAME.astype("Int64"), FRAME[["zone", "age"]], FRAME.values, FRAME.to_dict("list"):
        assert model.predict(rows).tolist() == expected
    assert model.predict(FRAME[:2].astype(int)).tolist() == expected[:2]
    assert model.predict({"age": 41, "zone": 1}).tolist() == ["c"]
    shares = model.predict(FRAME, params={"proba": True})
    assert list(shares) == list("abcdef")
    np.testing.assert_array_equal(shares, tree.predict_proba(FRAME))


def test_a_regression_model_keeps_every_bit(tmp_path):
    tree = grow(TRAINING, np.arange(6) / 7, "regression", missing="fractional")
    save_model(tree, tmp_path / "model")
    predicted = mlflow.pyfunc.load_model(tmp_path / "model").predict(FRAME)
    assert predicted.tolist() == tree.predict(FRAME).tolist()


def test_it_holds_no_pickle_and_needs_no_treelab(folder):
    files = [f for f in folder.rglob("*") if f.is_file() and "__pycache__" not in f.parts]
    assert {file.suffix for file in files} == {"", ".py", ".txt", ".yaml"}
    for file in files:
        unwanted = r"^\s*(from|import) treelab" if file.suffix == ".py" else r"treelab\b|pickle"
        assert not re.search(unwanted, file.read_text(), re.MULTILINE), file


@pytest.fixture
def post(folder, tmp_path):
    """Send a request to a real `mlflow models serve` on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "mlflow", "models", "serve", "-m", str(folder)]
    command += ["--env-manager", "local", "--host", "127.0.0.1", "--port", str(port)]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    server = subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, start_new_session=True
    )
    opener, address = build_opener(ProxyHandler({})), f"http://127.0.0.1:{port}"

    def post(body, kind="application/json"):
        text = body if isinstance(body, str) else json.dumps(body)
        request = Request(f"{address}/invocations", text.encode(), {"Content-Type": kind})
        with opener.open(request) as response:
            return json.load(response)["predictions"]

    try:
        for _ in range(900):
            assert server.poll() is None, "the server stopped"
            with suppress(OSError), opener.open(f"{address}/ping"):
                break
            time.sleep(0.2)
        yield post
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def test_it_is_served(tree, post):
    expected, names = tree.predict(FRAME).tolist(), list(TRAINING)
    records = [dict(zip(names, row, strict=True)) for row in ROWS]
    assert post({"dataframe_split": {"columns": names, "data": ROWS}}) == expected
    assert post({"dataframe_records": records}) == expected
    assert post({"dataframe_records": records[:2]}) == expected[:2]
    assert post({"inputs": ROWS}) == expected
    assert post({"inputs": records}) == expected
    assert post({"inputs": records[1]}) == expected[1:2]
    assert post(FRAME.to_csv(index=False), "text/csv") == expected
    assert post({"dataframe_records": records, "params": {"proba": True}})[1]["c"] == 1
