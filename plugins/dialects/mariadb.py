"""MariaDB, from 10.11 on, where it differs from MySQL."""

from dataclasses import replace

from id3gen.sql import Limits, Statement

from .mysql import DRIVER, MYSQL, server_version

MARIADB = replace(
    MYSQL,
    name="mariadb",
    description="MariaDB",
    # https://mariadb.com/kb/en/supported-character-sets-and-collations/
    types={**MYSQL.types, "text": "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin"},
    equality_keys={"text": "CONVERT({0} USING utf8mb4) COLLATE utf8mb4_nopad_bin"},
    function=Statement(
        "CREATE OR REPLACE FUNCTION {name}({parameters}) RETURNS {type} DETERMINISTIC NO SQL RETURN"
    ),
    # https://mariadb.com/kb/en/table-value-constructors/
    row_list="(WITH list ({names}) AS (VALUES {rows}) SELECT * FROM list) AS {alias}",
    row="({0})",
    # A table's definition keeps all of its expressions in 64 KiB.
    limits=Limits(size=16 * 2**20, size_by_form={"column": 60_000}),
    driver=replace(
        DRIVER, schemes=("mariadb",), recognises=lambda raw: "MariaDB" in server_version(raw)
    ),
)
