import com.fasterxml.jackson.databind.ObjectMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncPromptRegistration;
import io.modelcontextprotocol.server.McpServerFeatures.SyncResourceRegistration;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolRegistration;
import io.modelcontextprotocol.server.transport.StdioServerTransport;
import io.modelcontextprotocol.spec.McpSchema.*;
import io.modelcontextprotocol.spec.ServerMcpTransport;
import java.util.List;
import java.util.Map;

public class Server {
    private static final String SCHEMA = """
        {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]}""";

    public static void main(String[] args) throws InterruptedException {
        ServerMcpTransport transport = new StdioServerTransport(new ObjectMapper());
        McpServer.SyncSpec builder = McpServer.sync(transport)
            .serverInfo("pantry", "1")
            .capabilities(ServerCapabilities.builder().tools(true).resources(false, false).prompts(false).build());
        builder.tool(new Tool("count", "Counts its calls", SCHEMA), new Counter()::next);
        builder
            .tools(new SyncToolRegistration(
                new Tool(
                    "stock", // what clients call
                    "How much of an item is left",
                    SCHEMA),
                input -> stock(input)))
            .resources(new SyncResourceRegistration(
                new Resource("pantry://shelf", "shelf", "What is on the shelf", "text/plain", null),
                request -> new ReadResourceResult(List.of(new TextResourceContents(request.uri(), "text/plain", "rice")))))
            .prompts(new SyncPromptRegistration(new Prompt("cook", "Asks for a recipe", List.of()), Server::cook))
            .build();
        // In 0.7 no thread of the SDK keeps the process alive.
        Thread.currentThread().join();
    }

    static CallToolResult stock(Map<String, Object> arguments) {
        Object item = arguments.get("item");
        if (!"rice".equals(item)) {
            return new CallToolResult(List.of(new TextContent("没有 " + item)), true);
        }
        return new CallToolResult(List.of(new ImageContent(null, null, "image", "AAAA", "image/png")), false);
    }

    static GetPromptResult cook(GetPromptRequest request) {
        var text = new TextContent(null, null, "text", "Cook rice");
        return new GetPromptResult("A recipe", List.of(new PromptMessage(Role.USER, text)));
    }

    static class Counter {
        private int calls;

        CallToolResult next(Map<String, Object> arguments) {
            return new CallToolResult(List.of(new TextContent("call " + ++calls)), false);
        }
    }
}
