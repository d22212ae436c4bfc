"""`treelab ui`: MLflow's pages for the store, served to this machine alone."""

import argparse
import os
import socket
import sys

from treelab.cli.terminal import say
from treelab.core.errors import TreelabError
from treelab.lab.tracking import ENVIRONMENT, existing_store, is_server, shown

LOOPBACK = "127.0.0.1"


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("treelab ui", description="Browse recorded runs in MLflow.")
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")
    parser.add_argument("--uri", help="the store (default: MLFLOW_TRACKING_URI, or ./mlflow.db)")
    args = parser.parse_args(argv)

    uri = existing_store(args.uri)
    if is_server(uri):
        say(f"That store is a server with pages of its own. Open {shown(uri)}")
        return
    try:
        socket.create_server((LOOPBACK, args.port)).close()
    except (OSError, OverflowError):
        raise TreelabError(f"Port {args.port} is not free. Choose another with --port.") from None
    say(f"Open http://{LOOPBACK}:{args.port} in a moment. Ctrl-C stops it.")
    server = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", uri]
    server += ["--host", LOOPBACK, "--port", str(args.port), "--workers", "1"]
    no_jobs = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}  # they start several more processes
    os.execve(sys.executable, server, ENVIRONMENT | no_jobs | dict(os.environ))
