// sdk: typescript-sdk@1.32.3
// tools: read fetch status count stock wrapped first second exec flagged search narrowed batch remark
// unfixed: 1
import { exec } from "node:child_process";
import { readFile } from "node:fs/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { guarded, lookUp, reply } from "./index.js";

const server = new McpServer({ name: "shop", version: "1.0.0" });
const state = { session: null };

server.tool("read", "Reads a file", { path: z.string() }, async ({ path }) => {
  try {
    return reply(await readFile(path, "utf8"));
  } catch (error) {
    return reply(`Cannot read ${path}: ${error instanceof Error ? error.message : String(error)}`); // ! error-as-success
  }
});

server.registerTool("fetch", { inputSchema: { url: z.string().url() } }, ({ url }) =>
  fetch(url)
    .then((response) => response.text())
    .then((text) => reply(text))
    .catch((error) => reply(`Error: ${error.message}`)), // ! error-as-success
);

server.registerTool("status", {}, async () => {
  if (!state.session) throw new Error("Open a session first, with the tool `open`");
  console.log("checking"); // ! stdout-pollution
  console.error("checking");
  return "up"; // ! wrong-shape
});

server.registerTool("count", { outputSchema: { total: z.number() } }, async () => {
  return { content: [{ type: "text" as const, text: "12" }] }; // ! output-schema
});

server.tool("stock", { sku: z.string() }, async ({ sku }) => reply(JSON.stringify(await lookUp(sku))));

server.tool("wrapped", guarded(async () => reply(await readFile("orders", "utf8"))));

const tools = [
  { name: "first", run: async () => reply("one") },
  { name: "second", run: async () => reply("Error: the second shelf is locked") }, // ! error-as-success
];
tools.forEach((tool) => server.tool(tool.name, tool.run));

server.tool("exec", () => new Promise((resolve) => {
  exec("date", (error, output) => {
    if (error) {
      resolve(reply(`Error: date has failed: ${error.message}`)); // ! error-as-success
    } else {
      resolve(reply(output));
    }
  });
}));

server.tool("flagged", async () => {
  try {
    return reply(await readFile("orders", "utf8"));
  } catch (error) {
    return { ...reply(`Cannot read the orders: ${error}`), isError: true };
  }
});

server.tool("search", { word: z.string() }, async ({ word }) => {
  const lines = (await readFile("orders", "utf8")).split("\n").filter((line) => line.includes(word));
  if (lines.length === 0) return reply(`No orders match ${word}.`);
  return reply(lines.join("\n"));
});

server.tool("narrowed", { sku: z.string() }, async ({ sku }) => {
  const { error, ...item } = await lookUp(sku);
  return error ? reply(`Cannot look up ${sku}: ${error}`, true) : reply(JSON.stringify(item));
});

server.tool("batch", { paths: z.array(z.string()) }, async ({ paths }) => {
  const result = { content: [] };
  for (const path of paths) {
    try {
      result.content.push({ type: "text", text: await readFile(path, "utf8") });
    } catch (error) {
      result.content.push({ type: "text", text: `Error: ${error}` });
    }
  }
  return result;
});

server.tool("remark", async () => {
  const result = reply(await readFile("orders", "utf8"));
  try {
    await readFile("index", "utf8");
  } catch (error) {
    result.content[0].text += `\nThe index could not be read: ${error}`;
  }
  return result;
});

await server.connect(new StdioServerTransport());
