"""Unusual files and tables through every interface, beside CSV COPY and file_fdw."""
from dataclasses import dataclass, replace

from bench.fields import Field, amount, date, number, text
from bench.harness import Bench
from bench.interfaces import Delivery, race_reading, race_writing
from bench.workloads import PAYMENTS, Workload

TYPES = """
    CREATE DOMAIN positive AS int CHECK (VALUE >= 0);
    CREATE DOMAIN code AS varchar(8) NOT NULL CHECK (VALUE <> '');
    CREATE TYPE colour AS ENUM ('red', 'green', 'blue')"""
KANA = "あいうえおかきくけこさしすせそた"
PARTITIONS = 1000
INPUT_FUNCTION_FIELDS = [
    Field("inet", 15, "inet '10.0.0.0' + {random} % 16000000", "host({value})"),
    Field("interval", 20, "{random} % 100000 * interval '1 second'"),
    Field("jsonb", 20, "jsonb_build_object('k', {random} % 100000)"),
    Field("colour", 5, "(enum_range(NULL::colour))[1 + {random} % 3]")]
PLAIN_TABLE = "CREATE TABLE {table} ({columns})"


@dataclass(frozen=True)
class Shape:
    """`create` makes the table `{table}` with the columns `{columns}`."""

    workload: Workload
    create: str = PLAIN_TABLE


def payments(create: str) -> Shape:
    return Shape(replace(PAYMENTS, rows=500_000), create)


CASES = {
    "plain": payments(PLAIN_TABLE),
    "columns": Shape(Workload("t", 20_000, [number(3)] * 999)),
    "long_records": Shape(Workload("t", 3_000, [text(10_000)] * 3)),
    "nulls": Shape(Workload("t", 200_000, [kind.null_in(95) for kind in (number(6), text(12), date())] * 20)),
    "utf8": Shape(Workload("t", 300_000, [text(20, KANA), number(6), text(40, KANA)])),
    "sjis": Shape(Workload("t", 300_000, [text(20, KANA), number(6), text(40, KANA)], encoding="SJIS")),
    "domains": Shape(Workload("t", 500_000, [number(6).typed("positive"), text(8).typed("code"), amount(9)] * 2)),
    "input_functions": Shape(Workload("t", 300_000, INPUT_FUNCTION_FIELDS)),
    "checks": payments("CREATE TABLE {table} ({columns}, CHECK (c5 >= 0), CHECK (c4 > '1900-01-01'))"),
    "defaults": payments("CREATE TABLE {table} ({columns}, origin text DEFAULT 'file', at date DEFAULT now())"),
    "identity": payments("CREATE TABLE {table} (id bigint GENERATED ALWAYS AS IDENTITY, {columns})"),
    "generated": payments("CREATE TABLE {table} ({columns}, tax numeric GENERATED ALWAYS AS (c5 / 5) STORED)"),
    "indexes": payments("CREATE TABLE {table} ({columns}, PRIMARY KEY (c1)); CREATE INDEX ON {table} (c2)"),
    "trigger": payments("CREATE TABLE {table} ({columns});"
                        "CREATE OR REPLACE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';"
                        "CREATE TRIGGER pass BEFORE INSERT ON {table} FOR EACH ROW EXECUTE FUNCTION pass()"),
    "partitions": payments("CREATE TABLE {table} ({columns}) PARTITION BY HASH (c1);" + ";".join(
        f"CREATE TABLE part_{n} PARTITION OF {{table}} FOR VALUES WITH (MODULUS {PARTITIONS}, REMAINDER {n})"
        for n in range(PARTITIONS))),
}


def run(bench: Bench) -> None:
    bench.db.sql(TYPES)
    for name in filter(bench.wants, CASES):
        shape = CASES[name]
        with bench.dataset(shape.workload) as data:
            bench.db.sql(shape.create.format(table=data.target, columns=shape.workload.columns))
            race_writing(bench, name, Delivery.plain(data))
            if shape.create == PLAIN_TABLE:
                race_reading(bench, name, Delivery.plain(data))
