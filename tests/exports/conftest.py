import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.exports.engines import Database, PythonModule
from tests.needs import require


@pytest.fixture(scope="session")
def postgres():
    """A connection to a server of our own, which listens only on a socket in its folder."""
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    require(programs, "needs PostgreSQL's programs in /usr/lib/postgresql/*/bin")
    import psycopg

    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory(prefix="treelab-pg-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs[-1] / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "--auth=trust", "-U", "test", "-E", "UTF8", "--locale=C")
        options = f"-c listen_addresses='' -c fsync=off -c jit=off -k {folder}"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            with psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True) as c:
                yield c
        finally:
            run("pg_ctl", "stop", "--wait", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    yield from _open(request)


@pytest.fixture(params=["python", "sqlite", "postgres"])
def engine(request):
    yield from _open(request)


def _open(request):
    if request.param == "python":
        yield PythonModule()
    elif request.param == "postgres":
        yield Database("postgres", request.getfixturevalue("postgres"))
    else:
        with closing(sqlite3.connect(":memory:")) as connection:
            yield Database("sqlite", connection)
