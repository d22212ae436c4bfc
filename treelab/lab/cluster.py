"""Joining a Ray cluster, and refusing set-ups that would scatter results or wait forever."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from treelab.core.errors import TreelabError
from treelab.lab.tracking import Store, guarded, is_server, shown

HOW = "See docs/cluster.md."


def refuse_local_store(uri: str | None) -> None:
    if not is_server(uri):
        raise TreelabError(
            "On a cluster, results would be scattered over the workers' disks. Start an MLflow "
            f"server and add tracking=http://HOST:PORT. {HOW}"
        )


def refuse_local_artifacts(store: Store) -> None:
    with guarded(store.uri):
        location = store.client.get_experiment(store.experiment_id).artifact_location
    if urlsplit(location).scheme in ("", "file"):
        raise TreelabError(
            f"Experiment {store.experiment!r} keeps its files in {location}, which is another "
            "folder on each worker. Let the server keep them (--artifacts-destination), and name "
            f"a new tracking.experiment. {HOW}"
        )


def refuse_unreachable_store(uri: str, nodes: list[str]) -> None:
    if _is_loopback(urlsplit(uri).hostname) and not all(map(_is_loopback, nodes)):
        raise TreelabError(
            f"To each worker, {shown(uri)} means itself. Give the MLflow server's address on the "
            f"cluster's network. {HOW}"
        )


@contextmanager
def joined(init: Mapping[str, Any], cpus: float, uri: str | None) -> Iterator[bool]:
    """Connect to Ray, or start it on this machine. Gives whether workers are elsewhere."""
    address = init.get("address") or os.environ.get("RAY_ADDRESS")
    is_cluster = address not in (None, "local")
    if is_cluster:
        refuse_local_store(uri)
    if not find_spec("ray"):
        raise TreelabError("The Ray launcher is an extra: pip install 'treelab[ray]'.")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(**{"logging_level": "ERROR", **init})
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise TreelabError(f"Could not join Ray at {address or 'this machine'}: {error}") from error
    try:
        nodes = [node for node in ray.nodes() if node["Alive"]]
        if not any(node["Resources"].get("CPU", 0) >= cpus for node in nodes):
            raise TreelabError(f"No Ray node has {cpus:g} CPU to offer. Start a worker. {HOW}")
        if len(nodes) > 1:
            refuse_local_store(uri)
            refuse_unreachable_store(str(uri), [node["NodeManagerAddress"] for node in nodes])
        yield is_cluster or len(nodes) > 1
    finally:
        ray.shutdown()


def _is_loopback(host: str | None) -> bool:
    try:
        address = ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
