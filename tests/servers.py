"""Throw-away database servers on the loopback address, for root and for a normal user."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from glob import glob
from pathlib import Path

HOST = "127.0.0.1"
NOBODY = 65534


class Unavailable(Exception):
    """An engine is not installed."""


def find_program(name, variable, places, accept=lambda path: True):
    """Look in the folder that `variable` names, or else on PATH and in the usual places."""
    usual = [folder for place in places for folder in sorted(glob(place), reverse=True)]
    for folder in [os.environ[variable]] if variable in os.environ else os.get_exec_path() + usual:
        if (path := shutil.which(name, path=folder)) and accept(path):
            return Path(path).resolve()
    raise Unavailable(f"{name} was not found. Run .ci/install-engines, or set {variable}.")


@contextmanager
def server(setup, serve, stop_signal, connect):
    """Make a data folder, serve it on a free port, and yield the port and a first connection."""
    # PostgreSQL refuses to run as root, and pytest's own folders are closed to other users.
    owner = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="id3gen-") as folder:
        if owner:
            os.chown(folder, NOBODY, NOBODY)
        log = Path(folder, "log")
        with log.open("w") as output:
            how = {"cwd": folder, "stdout": output, "stderr": output, **owner}
            how["env"] = {**os.environ, "TMPDIR": folder}
            if subprocess.run(setup(folder), **how).returncode:
                raise RuntimeError(log.read_text())
            with socket.create_server((HOST, 0)) as reserved:
                port = reserved.getsockname()[1]
            process = subprocess.Popen(serve(folder, port), **how)
        try:
            with _when_ready(process, log, lambda: connect(port)) as connection:
                yield port, connection
        finally:
            process.send_signal(stop_signal)
            process.wait()


def _when_ready(process, log, connect):
    deadline = time.monotonic() + 180
    while True:
        try:
            return connect()
        except Exception as error:
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(log.read_text()) from error
            time.sleep(0.1)


@contextmanager
def postgres():
    import psycopg

    places = ["/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin"]
    initdb = find_program("initdb", "ID3GEN_POSTGRES_BIN", places)
    settings = [f"listen_addresses={HOST}", "unix_socket_directories=", "fsync=off"]
    with server(
        lambda folder: [initdb, "data", "-Utester", "-Atrust", "-EUTF8", "--no-locale", "-N"],
        lambda folder, port: [
            initdb.with_name("postgres"),
            "-Ddata",
            f"-p{port}",
            *(f"-c{setting}" for setting in settings),
        ],
        signal.SIGINT,
        lambda port: psycopg.connect(
            host=HOST, port=port, user="tester", dbname="postgres", autocommit=True
        ),
    ) as (port, connection):
        yield f"postgresql://tester@{HOST}:{port}/postgres", connection


def mysql():
    def is_mysql(path):
        # MariaDB installs itself as mysqld too.
        return b"MariaDB" not in subprocess.run([path, "--version"], capture_output=True).stdout

    places = ["/opt/id3gen-mysql/bin", "/usr/sbin", "/usr/local/mysql/bin"]
    mysqld = find_program("mysqld", "ID3GEN_MYSQL_BIN", places, is_mysql)
    return _mysql_like(
        "mysql",
        [mysqld, "--no-defaults", "--initialize-insecure"],
        [mysqld, "--no-defaults", "--mysqlx=OFF", "--skip-log-bin", "--performance-schema=OFF"],
    )


def mariadb():
    places = ["/usr/sbin", "/usr/libexec"]
    install = find_program("mariadb-install-db", "ID3GEN_MARIADB_BIN", places)
    mariadbd = find_program("mariadbd", "ID3GEN_MARIADB_BIN", places)
    return _mysql_like(
        "mariadb",
        [install, "--no-defaults", "--auth-root-authentication-method=normal", "--skip-test-db"],
        [mariadbd, "--no-defaults"],
    )


@contextmanager
def _mysql_like(scheme, setup, serve):
    import pymysql

    with server(
        lambda folder: [*setup, f"--datadir={folder}/data"],
        lambda folder, port: [
            *serve,
            f"--datadir={folder}/data",
            f"--socket={folder}/socket",
            f"--port={port}",
            f"--bind-address={HOST}",
            "--innodb-flush-log-at-trx-commit=0",
        ],
        signal.SIGKILL,
        lambda port: pymysql.connect(host=HOST, port=port, user="root", autocommit=True),
    ) as (port, connection):
        connection.query("CREATE DATABASE tests CHARACTER SET utf8mb4")
        connection.select_db("tests")
        yield f"{scheme}://root@{HOST}:{port}/tests", connection


@contextmanager
def spark(master="local[1]"):
    """Start a session. A process can hold only one at a time."""
    from pyspark.sql import SparkSession

    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise Unavailable("Java was not found. Run .ci/install-engines, or set JAVA_HOME.")
    os.environ.update(SPARK_LOCAL_IP=HOST, PYSPARK_PYTHON=sys.executable)
    with tempfile.TemporaryDirectory(prefix="id3gen-") as folder:
        settings = {
            "spark.driver.bindAddress": HOST,
            "spark.driver.host": HOST,
            "spark.log.level": "OFF",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.warehouse.dir": folder,
            "spark.sql.session.timeZone": "UTC",
        }
        session = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        try:
            yield "spark://", session
        finally:
            session.stop()
