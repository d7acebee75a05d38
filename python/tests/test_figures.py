"""The published tables are those that the stored measurements give."""

import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_every_table_follows_from_the_stored_runs(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    monkeypatch.syspath_prepend(ROOT / "python" / "comparison")
    tables = importlib.import_module("tables")
    figures = tables.Figures()
    for page in tables.PAGES:
        text = page.read_text()
        assert "<!-- end -->" in text
        assert tables.filled(text, figures) == text
