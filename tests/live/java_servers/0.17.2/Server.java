import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;

public class Server {
    private static final String SCHEMA = """
        {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]}""";
    private static int calls;

    public static void main(String[] args) {
        var stock = new SyncToolSpecification(tool("stock"), (exchange, arguments) -> {
            if (!arguments.get("item").equals("rice")) {
                throw new IllegalArgumentException("没有 " + arguments.get("item"));
            }
            return new CallToolResult("2 kg", false);
        });
        McpServer.sync(new StdioServerTransportProvider(McpJsonMapper.getDefault()))
            .capabilities(ServerCapabilities.builder().tools(true).build())
            .tool(tool("count"), (exchange, arguments) -> new CallToolResult("call " + ++calls, false))
            .tools(reporting(stock))
            .build();
    }

    static Tool tool(String name) {
        return Tool.builder().name(name).inputSchema(McpJsonMapper.getDefault(), SCHEMA).build();
    }

    static SyncToolSpecification reporting(SyncToolSpecification inner) {
        return new SyncToolSpecification(inner.tool(), (exchange, arguments) -> {
            try {
                return inner.call().apply(exchange, arguments);
            } catch (IllegalArgumentException e) {
                return new CallToolResult(e.getMessage(), true);
            } catch (NullPointerException e) {
                return new CallToolResult("name an item", true);
            }
        });
    }
}
