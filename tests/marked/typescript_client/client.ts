// sdk: typescript-sdk@1.32.3
// tools: echo
// unfixed: 2
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { Agent, isText } from "./agent.js";

new McpServer({ name: "echo", version: "1" }).tool("echo", () => ({ content: [{ type: "text", text: "hello" }] }));
const client = new Client({ name: "till", version: "1" });

export async function first(request) {
  const result = await client.callTool(request);
  return (result.content as any)[0].text; // ! unchecked-client-result
}

export async function takenApart() {
  const { content } = await client.callTool({ name: "echo" });
  return content[0].text; // ! unchecked-client-result
}

export function chained() {
  return client.callTool({ name: "echo" }).then((result) => result.content[0].text); // ! unchecked-client-result
}

export async function awaitedLater() {
  const pending = client.callTool({ name: "echo" });
  const result = await pending;
  return result.content[0].text; // ! unchecked-client-result
}

export async function recovered() {
  const result = await client.callTool({ name: "echo" }).catch(() => null);
  return result?.content[0].text; // ! unchecked-client-result
}

export async function requested() {
  const result = await client.request({ method: "tools/call", params: { name: "echo" } }, CallToolResultSchema);
  if (result.isError) throw new Error("The echo has failed");
  return result.content.find((block) => block.type === "text").text; // ! unchecked-client-result
}

export async function onlyUnflagged() {
  const result = await client.callTool({ name: "echo" });
  return result.content?.[0]?.text ?? ""; // ! unchecked-client-result
}

export async function optional() {
  const { content, isError } = await client.callTool({ name: "echo" });
  if (isError) throw new Error("The echo has failed");
  return content?.[0]?.text ?? "";
}

export async function tested() {
  const result = await client.callTool({ name: "echo" });
  if (result.isError) throw new Error("The echo has failed");
  const [block] = result.content;
  return block && block.type === "text" ? block.text : "";
}

export async function filtered() {
  const result = await client.callTool({ name: "echo" });
  console.error(result.isError);
  return result.content.filter(isText).map((block) => block.text).join("\n");
}

export async function counted() {
  const result = await client.callTool({ name: "echo" });
  if (result.isError || result.content.length !== 1 || !("text" in result.content[0])) return null;
  return result.content[0].text;
}

export async function ofAnotherClass() {
  const agent = new Agent();
  const result = await agent.callTool({ name: "echo" });
  return result.content[0].text;
}
