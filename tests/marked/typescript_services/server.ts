// sdk: typescript-sdk@1.32.3
// tools: raw viaAxios inner wrapped search searchOrSay searchTested remove removeTested again againTested slow sorted sortedPast
// unfixed: 0
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import axios from "axios";
import { z } from "zod";

const server = new McpServer({ name: "shop", version: "1.0.0" });
const shop = axios.create({ baseURL: process.env.SHOP });
const reply = (text: string) => ({ content: [{ type: "text", text }] });

async function get(path: string) {
  const response = await fetch(process.env.SHOP + path);
  return response.json();
}

server.tool("raw", async () => {
  return get("/orders"); // ! wrong-shape
});

server.tool("viaAxios", async () => {
  const { data } = await shop.get("/orders");
  return data; // ! wrong-shape
});

server.tool("inner", async () => (await get("/mcp")).result);

server.tool("wrapped", async () => reply(JSON.stringify(await get("/orders"))));

server.tool("search", { word: z.string() }, async (input) => {
  const orders = await get(`/orders?q=${input.word}`);
  return { content: [{ type: "text", text: orders.map((order) => `Order ${order.id}`).join("\n") }] }; // ! empty-result
});

server.tool("searchOrSay", { word: z.string() }, async (input) => {
  const orders = await get(`/orders?q=${input.word}`);
  return reply(orders.map((order) => `Order ${order.id}`).join("\n") || "No order matches.");
});

server.tool("searchTested", { word: z.string() }, async (input) => {
  const orders = await get(`/orders?q=${input.word}`);
  const text = orders.map((order) => `Order ${order.id}`).join("\n");
  if (orders.length === 0) return reply("No order matches.");
  return reply(text);
});

async function removeOrder(id: string) {
  try {
    await shop.delete(`/orders/${id}`);
    return true;
  } catch {
    return false;
  }
}

server.tool("remove", { id: z.string() }, async ({ id }) => {
  const removed = await removeOrder(id); // ! swallowed-exception
  return reply("The order is removed.");
});

server.tool("removeTested", { id: z.string() }, async ({ id }) => {
  const removed = await removeOrder(id);
  return { ...reply(removed ? "The order is removed." : `Order ${id} is still there.`), isError: !removed };
});

async function ship(id: string) {
  try {
    await shop.post(`/orders/${id}/ship`);
    return reply("The order is shipped.");
  } catch (error) {
    return { ...reply(`Cannot ship ${id}: ${error}`), isError: true };
  }
}

server.tool("again", { id: z.string() }, async ({ id }) => {
  await ship(id); // ! swallowed-exception
  return reply("The order is shipped again.");
});

server.tool("againTested", { id: z.string() }, async ({ id }) => {
  const result = await ship(id);
  return result.isError ? result : reply("The order is shipped again.");
});

server.experimental.tasks.registerToolTask("slow", { description: "Counts the stock" }, {
  async createTask({ taskStore }) {
    const task = await taskStore.createTask({});
    (async () => {
      try {
        await taskStore.storeTaskResult(task.taskId, "completed", reply(JSON.stringify(await get("/stock"))));
      } catch (error) {
        await taskStore.storeTaskResult(task.taskId, "completed", reply(`Error: ${error}`)); // ! error-as-success
      }
    })();
    return { task };
  },
  getTask: ({ taskId, taskStore }) => taskStore.getTask(taskId),
  getTaskResult: ({ taskId, taskStore }) => taskStore.getTaskResult(taskId),
});

class NotFound extends Error {}

server.tool("sorted", async () => {
  try {
    return reply(JSON.stringify(await get("/orders")));
  } catch (error) {
    if (error instanceof NotFound) return reply("No orders found.");
    return reply("No orders found."); // ! swallowed-exception
  }
});

server.tool("sortedPast", async () => {
  try {
    return reply(JSON.stringify(await get("/orders")));
  } catch (error) {
    if (!(error instanceof NotFound)) return { ...reply(`Cannot list the orders: ${error}`), isError: true };
    return reply("No orders found.");
  }
});
