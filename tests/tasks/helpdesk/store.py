"""Tickets and their comments in SQLite."""

import sqlite3

SCHEMA = """
CREATE TABLE agent (login TEXT PRIMARY KEY, name TEXT NOT NULL, active INTEGER NOT NULL);
CREATE TABLE ticket (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL DEFAULT 'open',
    priority INTEGER NOT NULL CHECK (priority BETWEEN 1 AND 4),
    assignee TEXT REFERENCES agent (login),
    opened TEXT NOT NULL DEFAULT '2026-03-01'
);
CREATE TABLE comment (ticket INTEGER NOT NULL REFERENCES ticket (id), author TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO agent VALUES ('ana', 'Ana Reyes', 1), ('bo', 'Bo Lindgren', 1), ('cy', 'Cy Okafor', 0);
INSERT INTO ticket VALUES
    (1, 'Printer jams on tray 2', 'open', 3, 'ana', '2026-01-12'),
    (2, 'VPN drops every hour', 'open', 1, 'bo', '2026-02-03'),
    (3, 'New laptop for finance', 'closed', 4, 'ana', '2026-02-10'),
    (4, 'Mail bounces from partner', 'waiting', 2, NULL, '2026-02-21');
INSERT INTO comment VALUES (2, 'bo', 'Seen on two machines.'), (2, 'ana', 'The lease time is 3600 s.');
"""


class Store:
    def __init__(self, path: str = ":memory:") -> None:
        self.connection = sqlite3.connect(path, check_same_thread=False)
        self.connection.row_factory = sqlite3.Row
        self.connection.execute("PRAGMA foreign_keys = ON")
        self.connection.executescript(SCHEMA)

    def select(self, sql: str, parameters: tuple = ()) -> list[dict]:
        """The rows of a query, as dicts."""
        return [dict(row) for row in self.connection.execute(sql, parameters)]

    def report(self, sql: str) -> list[dict]:
        """Runs a user's own query, which may not write."""
        self.connection.execute("PRAGMA query_only = ON")
        try:
            return self.select(sql)
        finally:
            self.connection.execute("PRAGMA query_only = OFF")

    def write(self, sql: str, parameters: tuple) -> int:
        """Runs one statement in a transaction, and gives the id of the last new row."""
        with self.connection:
            return self.connection.execute(sql, parameters).lastrowid

    def ticket(self, ticket_id: int) -> dict | None:
        rows = self.select("SELECT * FROM ticket WHERE id = ?", (ticket_id,))
        return rows[0] if rows else None

    def agent(self, login: str) -> dict | None:
        rows = self.select("SELECT * FROM agent WHERE login = ?", (login,))
        return rows[0] if rows else None

    def comments(self, ticket_id: int) -> list[dict]:
        return self.select("SELECT author, body FROM comment WHERE ticket = ? ORDER BY rowid", (ticket_id,))
