# sdk: fastmcp@2.12.0
# tools: ping
import sys

import click
from fastmcp import FastMCP

print("loading")  # ! stdout-pollution
app = FastMCP("ping")


def trace(words):
    click.echo(words)  # ! stdout-pollution
    click.echo(words, err=True)


def unused():
    print("never runs")


@app.tool
def ping() -> str:
    trace("ping")
    print("ping", file=sys.stderr)
    return "pong"


def main():
    if "--version" in sys.argv:
        print("1.0")
        sys.exit(0)
    if sys.argv[1] == "sse":
        print("listening")
        app.run(transport="sse")
    else:
        app.run()
