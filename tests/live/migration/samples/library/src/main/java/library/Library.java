package library;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import java.util.List;
import java.util.Map;

/** The original of the port to Python. */
public class Library {
    private static final Map<String, Integer> YEARS = Map.of("Emma", 1815, "Middlemarch", 1871, "红楼梦", 1791);
    private static final String TITLE_SCHEMA = """
            {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}
            """;

    public static void main(String[] args) {
        var json = McpJsonDefaults.getMapper();
        var year = McpSchema.Tool.builder("year", json, TITLE_SCHEMA).description("When a book came out.").build();
        var before = McpSchema.Tool.builder("before", json, """
                {"type": "object", "properties": {"year": {"type": "integer", "default": 1900}}}
                """).description("The books that came out before a year.").build();
        McpServer.sync(new StdioServerTransportProvider(json))
                .serverInfo("library", "1.0.0")
                .capabilities(McpSchema.ServerCapabilities.builder().tools(false).build())
                .toolCall(year, (exchange, request) -> year((String) request.arguments().get("title")))
                .toolCall(before, (exchange, request) -> before((Number) request.arguments().getOrDefault("year", 1900)))
                .build();
    }

    static CallToolResult year(String title) {
        if (!YEARS.containsKey(title)) {
            return CallToolResult.builder().addTextContent("No book is called " + title).isError(true).build();
        }
        return CallToolResult.builder().addTextContent(title + ": " + YEARS.get(title)).build();
    }

    static CallToolResult before(Number year) {
        List<String> titles = YEARS.keySet().stream().filter(title -> YEARS.get(title) < year.intValue()).sorted().toList();
        return CallToolResult.builder()
                .addTextContent(titles.size() + " found")
                .structuredContent(Map.of("titles", titles))
                .build();
    }
}
