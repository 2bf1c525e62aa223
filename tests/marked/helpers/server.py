# sdk: mcp@1.30.0
# tools: read_note find_notes stock copy_note probe wipe count_words recent alerts shell retried each health_check
import json
import os

from mcp.server.fastmcp import FastMCP

from .store import copy, load, matches

app = FastMCP("notes")
OFFLINE = "The warehouse is not configured."
warehouse = None


def complaint(text):
    return json.dumps({"success": False, "error": text})


@app.tool()
def read_note(name: str) -> str:
    try:
        return load(name)
    except Exception as e:
        return f"Reading went wrong: {e}"  # ! error-as-success


@app.tool()
def find_notes(word: str) -> str:
    if not word:
        return complaint("word is required")  # ! error-as-success
    found = matches(word)
    if not found:
        return f"No notes found for {word}"
    return "\n".join(found)


@app.tool()
def stock(item: str) -> str:
    if warehouse is None:
        return OFFLINE  # ! error-as-success
    count = warehouse.count(item)
    if count is None:
        return f"Item {item} does not exist"
    return str(count) if count >= 0 else "错误：库存记录已损坏"  # ! error-as-success


@app.tool()
def copy_note(source: str, target: str) -> str:
    done, message = copy(source, target)
    if done:
        return message
    return f"Failed to copy: {message}"  # ! error-as-success


@app.tool()
def probe() -> dict:
    try:
        os.stat("notes")
    except OSError as e:
        return {"healthy": False, "error": str(e)}
    return {"healthy": True}


@app.tool()
def wipe(name: str) -> str:
    try:
        os.remove(name)
    except Exception:  # ! swallowed-exception
        pass
    return "Removed."


@app.tool()
def count_words(name: str) -> int:
    if not os.path.exists(name):
        return f"Error: {name} does not exist"  # ! output-schema
    return len(name.split())


def never_registered():
    return "Error: nobody calls this"


@app.tool()
def recent(day: str) -> str:
    try:
        rows = database.rows(day)
    except DatabaseError:
        rows = []  # ! swallowed-exception
    return json.dumps(rows)
