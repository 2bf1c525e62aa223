import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";

const server = new McpServer({ name: "typed", version: "1" });
declare const stock: Map<string, number>;

type Block = { type: "text"; text: string };
type Reply = {
  content: Block[];
};

function say(text: string): Reply {
  return { content: [{ type: "text", text }] };
}

function own(): Reply {
  if (!stock.size) return { content: [{ type: "text", text: "Error: the stock is not loaded" }] };
  return say("loaded");
}

async function inline(): Promise<{ content: Block[] }> {
  if (!stock.size) return say("Error: there is nothing to count");
  return say("counted");
}

function derived(): Pick<CallToolResult, "content"> {
  if (!stock.size) return { content: [{ type: "text", text: "Error: there is nothing to sell" }] };
  return say("sold");
}

function order(): { status: "error"; message: string } | { id: number } {
  if (!stock.size) return { status: "error", message: "The order was refused" };
  return { id: 1 };
}

server.registerTool("own", {}, async () => own());
server.registerTool("inline", {}, inline);
server.registerTool("derived", {}, async () => derived());
server.registerTool("order", {}, async () => {
  return { content: [{ type: "text", text: JSON.stringify(order()) }] };
});
server.registerTool("checked", {}, async () => {
  if (!stock.size) return { content: [{ type: "text", text: "Error: there is no price" }] } satisfies CallToolResult;
  return say("12");
});
