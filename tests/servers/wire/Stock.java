import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.util.Map;

public class Stock {
    static final Map<String, Integer> STOCK = Map.of("nail", 12);

    static CallToolResult stock(String item) {
        if (!STOCK.containsKey(item)) {
            return CallToolResult.builder().addTextContent("Error: no item " + item).isError(false).build();
        }
        return CallToolResult.builder().addTextContent(STOCK.get(item).toString()).isError(false).build();
    }

    public static void main(String[] arguments) {
        Map<String, Object> schema = Map.of("type", "object", "properties", Map.of("item", Map.of("type", "string")));
        McpServer.sync(new StdioServerTransportProvider(McpJsonDefaults.getMapper()))
            .serverInfo("stock-java", "1")
            .capabilities(ServerCapabilities.builder().tools(false).build())
            .toolCall(
                Tool.builder("stock", schema).build(),
                (exchange, request) -> stock((String) request.arguments().get("item")))
            .build();
    }
}
