from . import reports, tools, waiting  # noqa: F401
from .app import mcp
from .till import till

mcp.mount(till, "till")
mcp.run()
