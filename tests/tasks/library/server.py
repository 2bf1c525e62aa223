"""A lending library."""

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

mcp = MCPServer("library")

BOOKS = {"b1": ("Dune", 2), "b2": ("Emma", 0), "b3": ("Ulysses", 1)}


def book(book_id: str) -> tuple[str, int]:
    if book_id not in BOOKS:
        raise ToolError(f"No book has the id {book_id}")
    return BOOKS[book_id]


@mcp.tool()
def search_books(words: str) -> str:
    """Find books by a part of their title."""
    found = [f"{key}: {title}" for key, (title, _) in BOOKS.items() if words.lower() in title.lower()]
    return "\n".join(found) or f"No books match {words}"


@mcp.tool()
def check_copies(book_id: str) -> str:
    """How many copies of a book are on the shelf."""
    title, copies = book(book_id)
    return f"{title}: {copies} on the shelf"


@mcp.tool()
def late_fee(days: str) -> str:
    """The fee for a book that is this many days late."""
    try:
        cents = int(days) * 25
    except ValueError as e:
        raise ToolError(f"days must be a whole number, not {days}") from e
    return f"{cents} cents"


if __name__ == "__main__":
    mcp.run()
