// sdk: typescript-sdk@1.32.3
// tools: add remove rename move list clear
// unfixed: 0
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { zodToJsonSchema } from "zod-to-json-schema";
import { ClearHandler, Handler, ListHandler } from "./handlers";

enum Tools {
  Add = "add",
  Remove = "remove",
}

class InputError extends Error {}

const refusal = (error: Error) => ({ content: [{ type: "text", text: error.message }], isError: true });

class Shop {
  private server = new Server({ name: "shop", version: "1.0.0" }, { capabilities: { tools: {} } });
  private handlers = new Map<string, Handler>();

  constructor(private readonly db: any) {
    for (const handler of [new ListHandler(db), new ClearHandler(db)]) this.handlers.set(handler.name, handler);
    this.server.setRequestHandler(ListToolsRequestSchema, async () => ({
      tools: [
        { name: Tools.Add, inputSchema: zodToJsonSchema(z.object({ sku: z.string() })) },
        { name: Tools.Remove, inputSchema: { type: "object" } },
        { name: "rename", inputSchema: { type: "object" } },
        { name: "move", inputSchema: { type: "object" } },
        ...Array.from(this.handlers.values()).map(({ name }) => ({ name, inputSchema: { type: "object" } })),
      ],
    }));
    this.server.setRequestHandler(CallToolRequestSchema, this.call.bind(this));
  }

  private async call({ params: { name, arguments: args } }: any) {
    switch (name) {
      case Tools.Add:
        try {
          if (!args.sku) throw new Error("An item needs a sku");
          return { content: [{ type: "text", text: await this.db.add(args) }] };
        } catch (error) {
          if (error instanceof McpError) throw error;
          return { content: [{ type: "text", text: `Cannot add the item: ${error}` }], isError: true };
        }
      case Tools.Remove: {
        if (!(await this.db.remove(args))) throw new Error(`There is no item ${args.sku}`); // ! hidden-error
        return { content: [{ type: "text", text: "Removed." }] };
      }
      case "rename":
        try {
          if (!args.name) throw new InputError("An item needs a name");
          if (!(await this.db.rename(args))) throw new Error(`The name ${args.name} is taken`); // ! hidden-error
          return { content: [{ type: "text", text: "Renamed." }] };
        } catch (error) {
          if (error instanceof InputError) return refusal(error);
          throw error;
        }
      case "move":
        try {
          if (!args.shelf) throw new InputError("An item needs a shelf");
          return { content: [{ type: "text", text: await this.db.move(args) }] };
        } catch (error) {
          if (!(error instanceof InputError || error instanceof RangeError)) throw error;
          return refusal(error);
        }
    }
    const handler = this.handlers.get(name);
    if (!handler) throw new McpError(ErrorCode.MethodNotFound, `Unknown tool: ${name}`);
    return handler.run(args);
  }

  async start() {
    await this.server.connect(new StdioServerTransport());
    console.log("The shop is open"); // ! stdout-pollution
  }
}

if (process.argv[2] === "setup") {
  console.log("Nothing to set up");
} else {
  new Shop(globalThis.db).start().catch(console.error);
}
