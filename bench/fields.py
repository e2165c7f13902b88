"""Kinds of field: how the server makes up a value, and how that value is written in a record."""
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Field:
    """`value` is SQL over the row's number `n` and a random bigint `{random}`; `text` is SQL over `{value}`."""

    type: str
    width: int
    value: str
    text: str = "{value}::text"
    right_aligned: bool = False
    keys: dict[str, object] = field(default_factory=dict)

    def written(self, column: str) -> str:
        pad = "lpad" if self.right_aligned else "rpad"
        return f"{pad}(coalesce({self.text.format(value=column)}, ''), {self.width})"

    def null_in(self, percent: int) -> "Field":
        return replace(self, value=f"CASE WHEN {{random}} / 7 % 100 >= {percent} THEN {self.value} END")

    def typed(self, name: str) -> "Field":
        return replace(self, type=name)


def row_number() -> Field:
    return Field("bigint", 10, "n", "lpad({value}::text, 10, '0')")


def number(digits: int) -> Field:
    return Field("int" if digits < 10 else "bigint", digits, f"{{random}} % {10 ** digits}", right_aligned=True)


def amount(digits: int) -> Field:
    """With two implied decimals."""
    return Field(f"numeric({digits}, 2)", digits, f"{{random}} % {10 ** digits} * 0.01",
                 f"lpad(({{value}} * 100)::bigint::text, {digits}, '0')", keys={"decimals": 2})


def measurement() -> Field:
    return Field("float8", 10, "({random} % 2000000 - 1000000) * 0.001", right_aligned=True)


def flag() -> Field:
    return Field("boolean", 1, "{random} % 2 = 0", "CASE WHEN {value} THEN 'Y' WHEN NOT {value} THEN 'N' END")


def date() -> Field:
    return Field("date", 8, "date '1990-01-01' + ({random} % 15000)::int", "to_char({value}, 'YYYYMMDD')",
                 keys={"format": "YYYYMMDD"})


def timestamp() -> Field:
    return Field("timestamptz", 19, "to_timestamp(1600000000 + {random} % 200000000)",
                 "to_char({value}, 'YYYY-MM-DD HH24:MI:SS')")


def uuid() -> Field:
    return Field("uuid", 36, "md5({random}::text)")


def text(width: int, letters: str = "ETAOINSRHLDCUMFP") -> Field:
    """From half its width to all of it, in sixteen letters."""
    shortest = (width + 1) // 2
    return Field("text", width, f"left(repeat(translate(md5({{random}}::text), '0123456789abcdef', '{letters}'), "
                                f"{width // 32 + 1}), ({shortest} + {{random}} % {width - shortest + 1})::int)")
