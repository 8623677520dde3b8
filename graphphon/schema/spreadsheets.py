"""Keeping text from being run as a formula: an apostrophe goes on in CSV, and comes off again."""

import pyarrow as pa
import pyarrow.compute as pc

# A lone sign, a number, and phones such as @ and @U are no formulas.
_FORMULA = r"(?s)^'*\s*([=+-].|@.*[(!|])"
_NUMBER = r"^[+-][0-9]*\.?[0-9]+([eE][+-]?[0-9]+)?$"


def guarded(text: pa.Array) -> pa.Array:
    return pc.if_else(_is_formula(text), pc.utf8_replace_slice(text, 0, 0, "'"), text)


def unguarded(text: pa.Array) -> pa.Array:
    rest = pc.utf8_slice_codeunits(text, 1)
    return pc.if_else(pc.and_(pc.starts_with(text, "'"), _is_formula(rest)), rest, text)


def _is_formula(text: pa.Array) -> pa.Array:
    return pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER)
    )
