"""A help desk: find, open, assign and close tickets."""

import argparse
import csv
import io
import json
import logging
import sqlite3
from datetime import date

from mcp.server.fastmcp import FastMCP
from mcp.server.fastmcp.exceptions import ToolError
from store import Store

logger = logging.getLogger("helpdesk")
mcp = FastMCP("helpdesk", instructions="Look for an existing ticket before you open a new one.")
store = Store()

STATUSES = ("open", "waiting", "closed")
PRIORITY_NAMES = {1: "urgent", 2: "high", 3: "normal", 4: "low"}
DAYS_TO_SOLVE = {1: 1, 2: 3, 3: 10, 4: 30}
PAGE_SIZE = 2


def summary(ticket: dict) -> str:
    owner = ticket["assignee"] or "nobody"
    return f"#{ticket['id']} [{PRIORITY_NAMES[ticket['priority']]}] {ticket['title']} ({ticket['status']}, {owner})"


def existing(ticket_id: int) -> dict:
    ticket = store.ticket(ticket_id)
    if ticket is None:
        raise ToolError(f"There is no ticket #{ticket_id}")
    return ticket


@mcp.tool()
def list_tickets(status: str = "open", page: int = 1) -> str:
    """List the tickets with a status, the most urgent first.

    Args:
        status: One of open, waiting and closed.
        page: Counts from 1.
    """
    if status not in STATUSES:
        raise ToolError(f"Unknown status {status}; use one of {', '.join(STATUSES)}")
    sql = "SELECT * FROM ticket WHERE status = ? ORDER BY priority LIMIT ? OFFSET ?"
    tickets = store.select(sql, (status, PAGE_SIZE, (page - 1) * PAGE_SIZE))
    return "\n".join(map(summary, tickets)) or f"No {status} tickets on page {page}"


@mcp.tool()
def show_ticket(ticket_id: int) -> str:
    """Show one ticket with all its comments.

    Args:
        ticket_id: The number after the # in a list of tickets.
    """
    ticket = existing(ticket_id)
    comments = [f"{comment['author']}: {comment['body']}" for comment in store.comments(ticket_id)]
    return "\n".join([summary(ticket), f"Opened on {ticket['opened']}", *comments])


@mcp.tool()
def open_ticket(title: str, priority: int = 3) -> str:
    """Open a new ticket.

    Args:
        title: One line that no other ticket has.
        priority: From 1 (urgent) to 4 (low).
    """
    try:
        ticket_id = store.write("INSERT INTO ticket (title, priority) VALUES (?, ?)", (title.strip(), priority))
    except sqlite3.IntegrityError as e:
        raise ToolError(f"Cannot open the ticket: {e}") from e
    logger.info("opened ticket %s", ticket_id)
    return f"Opened #{ticket_id}"


@mcp.tool()
def assign_ticket(ticket_id: int, login: str) -> str:
    """Hand a ticket to an agent who still works here.

    Args:
        ticket_id: The ticket's number.
        login: The agent's login, as the workload tool lists it.
    """
    existing(ticket_id)
    agent = store.agent(login)
    if agent is None or not agent["active"]:
        raise ToolError(f"{login} is not an active agent")
    store.write("UPDATE ticket SET assignee = ? WHERE id = ?", (login, ticket_id))
    return f"#{ticket_id} is with {agent['name']}"


@mcp.tool()
def add_comment(ticket_id: int, author: str, body: str) -> str:
    """Add a comment to a ticket.

    Args:
        ticket_id: The ticket's number.
        author: Who writes; need not be an agent.
        body: Plain text.
    """
    try:
        store.write("INSERT INTO comment VALUES (?, ?, ?)", (ticket_id, author, body))
    except sqlite3.Error as e:
        raise ToolError(f"Cannot comment on #{ticket_id}: {e}") from e
    return f"Comment added to #{ticket_id}"


@mcp.tool()
def overdue_tickets(today: str) -> str:
    """List the tickets that are not closed and have been open for longer than their priority allows.

    Args:
        today: A date such as 2026-03-01.
    """
    try:
        now = date.fromisoformat(today)
    except ValueError as e:
        raise ToolError(f"{today} is not a date such as 2026-03-01") from e
    late = []
    for ticket in store.select("SELECT * FROM ticket WHERE status != 'closed' ORDER BY opened"):
        days = (now - date.fromisoformat(ticket["opened"])).days - DAYS_TO_SOLVE[ticket["priority"]]
        if days > 0:
            late.append(f"{summary(ticket)}: {days} days late")
    return "\n".join(late) or "Nothing is overdue"


@mcp.tool()
def workload() -> dict[str, int]:
    """How many tickets that are not closed each active agent has."""
    sql = """
        SELECT login, count(id) AS tickets FROM agent
        LEFT JOIN ticket ON assignee = login AND status != 'closed'
        WHERE active GROUP BY login
    """
    return {row["login"]: row["tickets"] for row in store.select(sql)}


@mcp.tool()
def run_report(sql: str) -> str:
    """Run a read-only SQL query on the tables agent, ticket and comment.

    Args:
        sql: One SELECT statement in SQLite's dialect.
    """
    try:
        rows = store.report(sql)
    except sqlite3.Error as e:
        raise ToolError(f"The query failed: {e}") from e
    return json.dumps(rows)


@mcp.resource("helpdesk://tickets.csv", mime_type="text/csv")
def export() -> str:
    """Every ticket, for a spreadsheet."""
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "title", "status", "priority", "assignee", "opened"])
    writer.writeheader()
    writer.writerows(store.select("SELECT * FROM ticket ORDER BY id"))
    return text.getvalue()


@mcp.prompt()
def triage(complaint: str) -> str:
    """Turn a complaint into a ticket."""
    return (
        "Read the complaint below. First look through the open and the waiting tickets for the same problem, and "
        "add a comment there if you find it. Otherwise open a ticket with a title of at most eight words, choose "
        f"its priority by how many people cannot work, and assign it to the agent with the least work.\n\n{complaint}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log-level", default="WARNING", choices=["DEBUG", "INFO", "WARNING"])
    logger.setLevel(parser.parse_args().log_level)
    mcp.run()
