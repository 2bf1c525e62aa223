// sdk: typescript-sdk@1.32.3
// tools: balance note
// unfixed: 0
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { Bank, Notes } from "./ports.js";

const reply = (text: string) => ({ content: [{ type: "text" as const, text }] });

export function register(bank: Bank, notes: Notes) {
  const server = new McpServer({ name: "bank", version: "1.0.0" });
  server.tool("balance", async () => reply(`Balance: ${await bank.balance()}`));
  server.tool("note", async () => reply(await notes.first()));
}
