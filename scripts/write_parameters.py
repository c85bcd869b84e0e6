"""Rewrite the tables of docs/parameters.md from the descriptions in the code."""

from pathlib import Path

from stratalyst.workflow.template import parameter_tables

page = Path(__file__).parents[1] / "docs" / "parameters.md"
opening, heading, _ = page.read_text("utf-8").partition("## Every parameter\n\n")
page.write_text(opening + heading + parameter_tables(), "utf-8")
