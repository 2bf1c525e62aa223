// sdk: java-sdk@0.17.2
// tools: read search
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.*;
import java.util.ArrayList;
import java.util.List;

public class Library {
    private final Shelf shelf = new Shelf();

    SyncToolSpecification read() {
        return SyncToolSpecification.builder()
            .tool(Tool.builder().name("read").build())
            .callHandler((exchange, request) -> {
                String page = shelf.page((String) request.arguments().get("title"));
                return CallToolResult.builder().addTextContent(page).build();
            })
            .build();
    }

    CallToolResult search(CallToolRequest request) {
        Object word = request.arguments().get("word");
        if (word == null) {
            return CallToolResult.builder().addTextContent("word is required").build(); // ! error-as-success
        }
        List<Content> hits = new ArrayList<>();
        for (String title : shelf.titles(word)) {
            hits.add(new TextContent(title));
        }
        return CallToolResult.builder().content(hits).build(); // ! empty-result
    }

    public static void main(String[] args) {
        Library library = new Library();
        System.out.println("starting"); // ! stdout-pollution
        McpServer.sync(new StdioServerTransportProvider(MAPPER))
            .tools(library.read())
            .toolCall(Tool.builder().name("search").build(), (exchange, request) -> library.search(request))
            .build();
    }
}
