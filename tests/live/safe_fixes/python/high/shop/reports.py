"""Good answers that are worded like failures."""

import json

from .app import mcp


@mcp.tool()
def import_prices(prices: str) -> str:
    if not prices:
        return "Error: no prices were given"
    good = sum(price.isdigit() for price in prices.split())
    bad = len(prices.split()) - good
    if bad:
        return f"Failed: {bad}, passed: {good}"
    return f"Imported {good} prices"


@mcp.tool()
def keep_note(note: str) -> str:
    try:
        json.loads(note)
    except ValueError as error:
        return f"Saved as plain text ({error})"
    return "Saved"


@mcp.tool()
def till_manual(code: int) -> str:
    if code == 1:
        return "Error 1: the paper has run out."
    if code == 2:
        return "Error 2: the drawer is open."
    return "The manual has codes 1 and 2."
