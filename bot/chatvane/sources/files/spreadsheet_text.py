"""Keeping text from running as a formula in a spreadsheet, and reading such text back."""

import re

OWN_COLUMNS = ("text", "time", "vader", "scored_by")
"""These mark a CSV as one that `export` wrote."""

# Spreadsheets skip leading spaces, and some take the full-width signs too. A text that already starts
# with apostrophes before a sign gets one more, so that taking one off always gives the text back.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def guard(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguard(value: object) -> object:
    return value[1:] if isinstance(value, str) and value[:1] == "'" and _FORMULA.match(value) else value
