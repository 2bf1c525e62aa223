"""Stock levels, reservations and shipping quotes, on the low-level server."""

import asyncio
import json
import logging
import math
from dataclasses import asdict, dataclass

from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.types import TextContent, Tool

logger = logging.getLogger("warehouse")
server = Server("warehouse")


@dataclass
class Article:
    sku: str
    name: str
    grams: int
    shelf: str
    in_stock: int
    reserved: int = 0
    reorder_at: int = 5

    @property
    def available(self) -> int:
        return self.in_stock - self.reserved


ARTICLES = {
    article.sku: article
    for article in [
        Article("BOLT-M6", "Hex bolt M6", grams=8, shelf="A1", in_stock=400, reorder_at=100),
        Article("HINGE-80", "Steel hinge 80 mm", grams=120, shelf="A4", in_stock=12, reserved=9),
        Article("DRILL-18", "Cordless drill 18 V", grams=1650, shelf="C2", in_stock=7),
        Article("GLUE-250", "Wood glue 250 ml", grams=290, shelf="B3", in_stock=0),
    ]
}
CENTS_PER_KILO = {"domestic": 150, "europe": 420, "world": 990}
BASE_CENTS = {"domestic": 390, "europe": 890, "world": 1490}
DELIVERY_NOTES = {
    "DN-1": '{"supplier": "Ferro", "lines": [{"sku": "GLUE-250", "count": 24}]}',
    "DN-2": '{"supplier": "Ferro", "lines": [{"sku": "BOLT-M6", "count": 5',
}

SKU = {"type": "string", "description": "The article's code, such as BOLT-M6"}
COUNT = {"type": "integer", "description": "How many pieces"}


@server.list_tools()
async def list_tools() -> list[Tool]:
    return [
        Tool(
            name="find_article",
            description="Find articles by a part of their name. Gives the code and the shelf of each.",
            inputSchema={
                "type": "object",
                "properties": {"name": {"type": "string", "description": "Any part of the name, in any case"}},
                "required": ["name"],
            },
        ),
        Tool(
            name="stock_level",
            description="How many pieces of an article are in stock, and how many of them are not reserved.",
            inputSchema={"type": "object", "properties": {"sku": SKU}, "required": ["sku"]},
            outputSchema={
                "type": "object",
                "properties": {"in_stock": {"type": "integer"}, "available": {"type": "integer"}},
                "required": ["in_stock", "available"],
            },
        ),
        Tool(
            name="reserve",
            description="Set pieces aside for an order. Reserves all that are asked for, or none.",
            inputSchema={"type": "object", "properties": {"sku": SKU, "count": COUNT}, "required": ["sku", "count"]},
        ),
        Tool(
            name="shipping_quote",
            description="The price of sending some pieces of one article. Each kilo that is begun is charged.",
            inputSchema={
                "type": "object",
                "properties": {
                    "sku": SKU,
                    "count": COUNT,
                    "zone": {"type": "string", "description": "domestic, europe or world"},
                },
                "required": ["sku", "count", "zone"],
            },
        ),
        Tool(
            name="book_delivery",
            description="Add the pieces on a supplier's delivery note to the stock.",
            inputSchema={
                "type": "object",
                "properties": {"note": {"type": "string", "description": "The note's number, such as DN-1"}},
                "required": ["note"],
            },
        ),
        Tool(
            name="reorder_list",
            description="The articles of which fewer pieces are available than their reorder level.",
            inputSchema={"type": "object", "properties": {}},
        ),
    ]


def text(message: str) -> list[TextContent]:
    return [TextContent(type="text", text=message)]


def article_of(sku: str) -> Article:
    article = ARTICLES.get(sku.upper())
    if article is None:
        raise ValueError(f"No article has the code {sku}")
    return article


def find_article(name: str) -> list[TextContent]:
    found = [article for article in ARTICLES.values() if name.lower() in article.name.lower()]
    if not found:
        return text(f"No article is named like {name}")
    return [TextContent(type="text", text=f"{a.sku}: {a.name}, shelf {a.shelf}") for a in found]


def stock_level(sku: str) -> dict:
    article = article_of(sku)
    return {"in_stock": article.in_stock, "available": article.available}


def reserve(sku: str, count: int) -> list[TextContent]:
    article = article_of(sku)
    if count > article.available:
        raise ValueError(f"Only {article.available} of {article.sku} are available")
    article.reserved += count
    logger.info("reserved %d of %s", count, article.sku)
    return text(f"Reserved {count} of {article.sku}")


def shipping_quote(sku: str, count: int, zone: str) -> list[TextContent]:
    if zone not in CENTS_PER_KILO:
        raise ValueError(f"Unknown zone {zone}; use one of {', '.join(CENTS_PER_KILO)}")
    kilos = math.ceil(article_of(sku).grams * count / 1000)
    cents = BASE_CENTS[zone] + kilos * CENTS_PER_KILO[zone]
    return text(f"{cents / 100:.2f} EUR for {kilos} kg")


def read_note(number: str) -> list[dict]:
    if number not in DELIVERY_NOTES:
        raise ValueError(f"There is no delivery note {number}")
    try:
        return json.loads(DELIVERY_NOTES[number])["lines"]
    except json.JSONDecodeError as e:
        raise ValueError(f"Delivery note {number} is damaged: {e}") from e


def book_delivery(number: str) -> list[TextContent]:
    lines = read_note(number)
    for line in lines:
        article_of(line["sku"]).in_stock += line["count"]
    return text(f"Booked {sum(line['count'] for line in lines)} pieces from {number}")


def reorder_list() -> list[TextContent]:
    short = [asdict(article) for article in ARTICLES.values() if article.available < article.reorder_at]
    return text(json.dumps(short, indent=2))


@server.call_tool()
async def call_tool(name: str, arguments: dict) -> list[TextContent] | dict:
    logger.debug("%s %s", name, arguments)
    if name == "find_article":
        return find_article(arguments["name"])
    if name == "stock_level":
        return stock_level(arguments["sku"])
    if name == "reserve":
        return reserve(arguments["sku"], arguments["count"])
    if name == "shipping_quote":
        return shipping_quote(arguments["sku"], arguments["count"], arguments["zone"])
    if name == "book_delivery":
        return book_delivery(arguments["note"])
    if name == "reorder_list":
        return reorder_list()
    raise ValueError(f"Unknown tool {name}")


async def main() -> None:
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(main())
