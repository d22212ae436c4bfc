import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.command import read, results
from tests.needs import require
from treelab import TreelabError
from treelab.lab import cluster
from treelab.lab.tracking import Store

# No network but loopback; and when the first process ends, so does every one that it started.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]


@pytest.mark.parametrize("uri", [None, "sqlite:////home/me/mlflow.db"])
def test_cluster_without_a_server_is_refused_before_ray_is_touched(monkeypatch, uri):
    monkeypatch.setitem(sys.modules, "ray", None)
    joining = cluster.joined({"address": "auto"}, 1, uri)
    with pytest.raises(TreelabError, match="scattered"), joining:
        pass


def test_artifacts_on_a_local_path_are_refused(store):
    with pytest.raises(TreelabError, match="another folder on each worker"):
        cluster.refuse_local_artifacts(Store.open(store.tracking_uri, "x"))


def test_loopback_server_is_refused_only_when_nodes_are_elsewhere():
    cluster.refuse_unreachable_store("http://localhost:5000", ["127.0.0.2", "127.0.0.3"])
    cluster.refuse_unreachable_store("http://192.0.2.1:5000", ["192.0.2.1", "192.0.2.2"])
    with pytest.raises(TreelabError, match="means itself"):
        cluster.refuse_unreachable_store("http://localhost:5000", ["192.0.2.1", "192.0.2.2"])


def test_two_ray_nodes_give_the_local_results_even_when_one_is_lost(tmp_path):
    require(find_spec("ray"), "needs the ray extra")
    require(shutil.which("unshare") and shutil.which("ip"), "needs unshare and iproute2")
    require(not subprocess.run([*ISOLATED, "true"]).returncode, "needs Linux namespaces")
    scenario = Path(__file__).with_name("cluster_scenario.py")
    with tempfile.TemporaryDirectory() as short_path:  # for Ray's sockets
        command = [*ISOLATED, sys.executable, scenario, short_path]
        subprocess.run(command, cwd=tmp_path, check=True, timeout=600)

    seen = read(tmp_path / "seen.json")
    assert [seen[step]["status"] for step in ("local", "whole", "maimed", "compare")] == [0] * 4
    assert seen["nodes"] == ["head", "worker"]
    expected = results(tmp_path / "local")
    assert len(expected) == 4
    assert results(tmp_path / "whole") == results(tmp_path / "maimed") == expected
    rebuilt, first = (tmp_path / name / "results.csv" for name in ("rebuilt", "maimed"))
    assert rebuilt.read_text() == first.read_text()
    assert [file.name for file in tmp_path.rglob("*.db")] == ["m.db"]
