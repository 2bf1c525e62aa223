import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const server = new McpServer({ name: "checked", version: "1" });
/** @type {Map<string, number>} */
const stock = new Map();

/** @typedef {{ content: { type: "text", text: string }[] }} Reply */

/** @type {(text: string) => Reply} */
const say = (text) => ({ content: [{ type: "text", text }] });

/** @returns {Reply} */
function own() {
  if (!stock.size) return { content: [{ type: "text", text: "Error: the stock is not loaded" }] };
  return { content: [{ type: "text", text: "loaded" }] };
}

/** @type {() => Promise<Reply>} */
const later = async () => {
  if (!stock.size) return { content: [{ type: "text", text: "Error: there is nothing to count" }] };
  return { content: [{ type: "text", text: "counted" }] };
};

function order() {
  if (!stock.size) return { status: "error", message: "The order was refused" };
  return { id: 1 };
}

server.registerTool("own", {}, async () => own());
server.registerTool("later", {}, later);
server.registerTool("assigned", {}, async () => {
  /** @type {Reply} */
  let result;
  try {
    result = say(await (await fetch("http://localhost/stock")).text());
  } catch (error) {
    result = { content: [{ type: "text", text: `Error: ${error}` }] };
  }
  return result;
});
server.registerTool("inferred", {}, async () => {
  let result = say("12");
  if (!stock.size) result = say("Error: there is no price");
  return result;
});
server.registerTool("order", {}, async () => {
  return { content: [{ type: "text", text: JSON.stringify(order()) }] };
});
server.registerTool("count", { outputSchema: { count: z.number() } }, async () => {
  return { content: [{ type: "text", text: JSON.stringify({ count: 1 }) }] };
});

/** @param {Client} client */
export async function first(client) {
  const result = await client.callTool({ name: "own" });
  const blocks = /** @type {{ text: string }[]} */ (result.content);
  return blocks[0]?.text;
}

/** @param {Client} client */
export async function all(client) {
  const result = await client.callTool({ name: "own" });
  return /** @type {{ text: string }[]} */ (result.content).map((block) => block.text.trim());
}
