import com.fasterxml.jackson.databind.ObjectMapper;
import io.modelcontextprotocol.client.transport.HttpClientSseClientTransport;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.server.McpTransportContext;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.*;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Map;

public class Server {
    private static final String OBJECT = "{\"type\": \"object\"}";
    private static final String WEIGHT = "{\"type\": \"object\", \"properties\": {\"kg\": {}}}";
    private static int calls;

    public static void main(String[] args) {
        ObjectMapper mapper = new ObjectMapper();
        mapper.findAndRegisterModules();
        var hints = new ToolAnnotations("Stock", true, false, true, false, false);
        Tool stock = new Tool("stock", "Stock", "How much of an item is left", OBJECT, WEIGHT, hints);
        Tool count = Tool.builder().name("count").inputSchema(OBJECT).build();
        McpServer.sync(new StdioServerTransportProvider(mapper, System.in, System.out))
            .objectMapper(mapper)
            .capabilities(ServerCapabilities.builder().tools(true).build())
            .tools(
                new SyncToolSpecification(stock, null, (exchange, request) -> CallToolResult.builder()
                    .addTextContent("2 kg")
                    .structuredContent("{\"kg\": 2}")
                    .build()),
                new SyncToolSpecification(count, (exchange, arguments) -> count(arguments)))
            .build();
    }

    static CallToolResult count(Map<String, Object> arguments) {
        return new CallToolResult(List.of(new TextContent(List.of(Role.USER), 0.5, "call " + ++calls)), false, arguments);
    }

    /** Never called: these only have to compile. */
    static List<Object> otherForms(Tool tool, CallToolResult result, ObjectMapper mapper, ServerParameters server) {
        return List.of(
            McpTransportContext.EMPTY,
            tool.inputSchema().properties().size(),
            result.structuredContent().get("kg"),
            new Tool("a", "b", new JsonSchema("object", null, null, null, null, null), null),
            new Resource("a://b", "b", "c", "text/plain", 1L, null),
            new ResourceLink("b", "a://b", "c", "text/plain", 1L, null),
            new EmbeddedResource(null, 1.0, new TextResourceContents("a://b", "text/plain", "c")),
            new CallToolRequest("a", "{}"),
            new ElicitRequest("a", Map.of()),
            new StdioClientTransport(server),
            new HttpClientSseClientTransport(HttpClient.newBuilder(), "http://127.0.0.1", mapper));
    }
}
