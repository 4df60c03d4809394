import json

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or a JSON value to a file in the command line's folder, and returns its name."""

    def to_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return to_file


@pytest.fixture
def write_lines(write):
    return lambda name, rows: write(name, "".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def stored(chatvane):
    """What `export` gives: whole rows, or the named keys of each."""

    def export(*keys, options=()):
        rows = [json.loads(line) for line in chatvane("export", *options).out.split("\n") if line]
        if not keys:
            return rows
        return [row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys) for row in rows]

    return export
