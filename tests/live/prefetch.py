#!/usr/bin/env python3
"""Install the largest parts of the live tests ahead of time. A test installs whatever else it needs."""

from harness import editor, gradle, java, llama, peers, python
from spring import jars

if __name__ == "__main__":
    llama.llama_server()
    llama.tiny_model()
    peers.codex()
    editor.neovim()
    peers.npm_packages("@modelcontextprotocol/sdk@1.32.3", "zod@3.25.76")
    peers.npm_packages("@modelcontextprotocol/server@2.6.0", "zod@4.1.12")
    peers.npm_packages("fastmcp@4.20.16", "zod@4.1.12")
    peers.npm_packages(peers.TYPESCRIPT_COMPILER)
    peers.npm_packages(*peers.TYPESCRIPT_LIBRARIES)
    peers.npm_packages(*peers.THEIR_LIBRARIES)
    for server in peers.TYPESCRIPT_SERVERS:
        peers.npm_source(server)
    java.sdk("2.2.0")
    gradle.program()
    python.environment("fastmcp==2.14.7", "mcp<2", "pyyaml==6.0.3")
    python.environment("fastmcp==3.4.16")
    python.environment("fastmcp==4.2.10")
    python.environment("mcp==1.30.0")
    python.environment("mcp==2.4.1")
    jars.releases()
