from . import reports, tools, waiting  # noqa: F401
from .app import mcp

mcp.run()
