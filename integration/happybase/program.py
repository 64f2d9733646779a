"""Ordinary happybase programs, which the Go tests run against each Thrift server.

Usage: program.py idle|tour|order HOST PORT PREFIX [NAME=VALUE...]
"""

import sys
import time
from collections.abc import Callable

import happybase

Options = dict[str, str | int]


def idle(options: Options) -> None:
    """Put, pause and put again, as a job that runs every few minutes does."""
    pause = float(options.pop("pause"))
    pool = happybase.ConnectionPool(size=3, **options)
    with pool.connection() as connection:
        connection.table("t").put(b"first", {b"d:q": b"1"})
    time.sleep(pause)
    with pool.connection() as connection:
        connection.table("t").put(b"second", {b"d:q": b"2"})


def order(options: Options) -> None:
    """Replace rows in one batch, and print what is left of them."""
    table = happybase.Connection(**options).table("t")
    for key, timestamp in ((b"now", None), (b"stamped", 7)):
        table.put(key, {b"d:old": b"1", b"d:kept": b"1"}, timestamp=timestamp)
        with table.batch(timestamp=timestamp) as batch:
            batch.delete(key)
            batch.put(key, {b"d:kept": b"2"})
        print(table.row(key))


def show(what: str, call: Callable[[], object]) -> None:
    """Print a call's result, or the kind of its exception."""
    try:
        print(what, call())
    except Exception as error:  # noqa: BLE001 - any exception is part of the answer
        known = ("TableNotFound", "NoSuchColumnFamily", "TableNotDisabled", "TableNotEnabled", "already in use", "does not exist")
        print(what, type(error).__name__, next((word for word in reversed(known) if word in str(error)), ""))


def write(table: happybase.Table) -> None:
    """Fill a table in each way that happybase can."""
    with table.batch(timestamp=10, batch_size=400) as batch:
        for i in range(1200):
            batch.put(b"row%04d" % i, {b"d:z": b"%d" % i, b"d:a": b"\xff\x00", b"e:": b""})
    for timestamp in (20, 30, 40):
        table.put("row0001", {"d:z": "中文".encode()}, timestamp=timestamp, wal=False)
    table.delete(b"row0002")
    table.delete(b"row0003", columns=[b"d:a", b"e"])
    table.delete(b"row0001", columns=[b"d:z"], timestamp=20)
    table.counter_set(b"sum", b"d:n", 5)
    show("counters", lambda: [table.counter_inc(b"sum", b"d:n", 3), table.counter_dec(b"sum", b"d:n"), table.counter_get(b"sum", b"d:n")])


def read(table: happybase.Table, old: bool) -> None:
    """Read it back in each way."""
    show("row", lambda: table.row(b"row0001", include_timestamp=True))
    show("row before", lambda: table.row(b"row0001", columns=[b"d"], timestamp=40))
    show("rows", lambda: table.rows([b"row0003", b"row0002", b"none", b"row0000"]))
    show("rows before", lambda: table.rows([b"row0001"], timestamp=31, include_timestamp=True))
    show("cells", lambda: table.cells(b"row0001", b"d:z", include_timestamp=True))
    show("cells before", lambda: table.cells(b"row0001", b"d:z", versions=1, timestamp=40))
    show("count", lambda: sum(1 for _ in table.scan(batch_size=500)))
    show("range", lambda: list(table.scan(row_start=b"row0001", row_stop=b"row0005", columns=[b"d:z"], timestamp=35)))
    show("prefix", lambda: list(table.scan(row_prefix=b"row119", limit=3)))
    show("backwards range", lambda: list(table.scan(row_start=b"z", row_stop=b"a")))
    if old:
        return
    show("reverse", lambda: list(table.scan(row_start=b"row0004", reverse=True, sorted_columns=True)))
    show("batching", lambda: list(table.scan(row_stop=b"row0002", scan_batching=2)))
    for text in ("PrefixFilter('row003') AND KeyOnlyFilter()", "SingleColumnValueFilter('d', 'z', =, 'regexstring:^11.7$', true, true)", "PageFilter(3)"):
        show(text, lambda text=text: list(table.scan(filter=text, batch_size=2)))  # type: ignore[misc]


def tour(options: Options) -> None:
    """Use all of happybase, and print each answer that two servers should agree on."""
    connection = happybase.Connection(**options)
    families = {"d": {"max_versions": 5, "time_to_live": 2_000_000_000, "compression": "gz"}, "e:": {"in_memory": True}}
    connection.create_table("tour", families)
    table = connection.table("tour")
    show("again", lambda: connection.create_table("tour", families))
    show("tables", connection.tables)
    show("families", table.families)
    show("regions", lambda: [(r["start_key"], r["end_key"], r["version"], r["port"] > 0) for r in table.regions()])
    write(table)
    read(table, old=options.get("compat") == "0.90")
    show("no table", lambda: connection.table("none").row(b"r"))
    show("no family", lambda: table.put(b"r", {b"x:q": b""}))
    show("compact", lambda: connection.compact_table("tour"))
    show("drop while enabled", lambda: connection.delete_table("tour"))
    connection.disable_table("tour")
    show("enabled", lambda: connection.is_table_enabled("tour"))
    show("disabled", lambda: table.row(b"row0001"))
    connection.enable_table("tour")
    connection.delete_table("tour", disable=True)
    show("drop again", lambda: connection.delete_table("tour"))
    show("tables", connection.tables)


def main(program: str, host: str, port: str, prefix: str, *settings: str) -> None:
    """Run one of the programs."""
    options: Options = {"host": host, "port": int(port), "table_prefix": prefix}
    for setting in settings:
        name, _, value = setting.partition("=")
        options[name] = value
    {"idle": idle, "order": order, "tour": tour}[program](options)


if __name__ == "__main__":
    main(*sys.argv[1:])
