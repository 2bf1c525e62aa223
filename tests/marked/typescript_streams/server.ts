// sdk: typescript-sdk@1.32.3
// tools: pull work quiet forgotten listed
// unfixed: 0
import { fork, spawn } from "node:child_process";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { plain } from "./logs.js";

export const server = new McpServer({ name: "shop", version: "1.0.0" });
const Logger = { log: () => {}, trace: () => {} };
export const reply = (text: string) => ({ content: [{ type: "text", text }] });

server.tool("pull", async () => {
  plain.info("pulling");
  Logger.log("pulling");
  Logger.trace("pulling");
  spawn("git", ["pull"], { stdio: [process.stdin, "pipe", "pipe"] }); // ! stdin-inherited
  return reply("The pull has started.");
});

server.tool("work", async () => {
  spawn("make", [], { stdio: ["ignore", 1, 2] }); // ! stdout-pollution
  return reply("The work has started.");
});

server.tool("quiet", async () => {
  fork("worker.js", [], { silent: true });
  spawn("make", [], { stdio: ["ignore", 2, 2] });
  return reply("The work has started.");
});

export async function connect(transport) {
  await server.connect(transport);
}

export async function serveHttp(response) {
  console.log("Over HTTP, stdout is free");
  Logger.log = console.log;
  Logger.trace = (words) => console.log(words);
  await connect(new SSEServerTransport("/messages", response));
}
