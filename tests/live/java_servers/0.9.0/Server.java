import io.modelcontextprotocol.server.McpAsyncServerExchange;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

public class Server {
    private int calls;

    public static void main(String[] args) {
        new Server().start();
    }

    void start() {
        var schema = new McpSchema.JsonSchema("object", Map.of("item", Map.of("type", "string")), List.of("item"), null);
        var stock = new McpServerFeatures.AsyncToolSpecification(
            new McpSchema.Tool("stock", "How much of an item is left", schema),
            (exchange, arguments) -> {
                Object item = arguments.get("item");
                if (item == null) {
                    return Mono.error(new McpError("name an item"));
                }
                return Mono.just(new McpSchema.CallToolResult(Answers.about(item), !item.equals("rice")));
            });
        McpServer.async(new StdioServerTransportProvider())
            .serverInfo("pantry", "1")
            .capabilities(McpSchema.ServerCapabilities.builder().tools(true).build())
            .tool(new McpSchema.Tool("count", "Counts its calls", "{\"type\": \"object\"}"), this::count)
            .tools(stock)
            .build();
    }

    Mono<McpSchema.CallToolResult> count(McpAsyncServerExchange exchange, Map<String, Object> arguments) {
        return Mono.just(new McpSchema.CallToolResult(List.of(new McpSchema.TextContent("call " + ++calls)), false));
    }
}
