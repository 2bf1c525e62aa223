import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A notes server as tutorials show it: the constructor is gone, and the failure is a success. */
public class NotesServer {
    static final String SCHEMA = """
        {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}""";

    static CallToolResult readNote(String name) {
        try {
            String note = Files.readString(Path.of("notes").resolve(Path.of(name).getFileName()));
            return new CallToolResult(List.of(new TextContent(note)), false);
        } catch (IOException e) {
            return new CallToolResult(List.of(new TextContent("Error: cannot read " + e.getMessage())), false);
        }
    }

    public static void main(String[] args) {
        var json = McpJsonDefaults.getMapper();
        Tool tool = Tool.builder("read_note", json, SCHEMA).description("Read a note from the notes folder.").build();
        McpServer.sync(new StdioServerTransportProvider(json))
            .serverInfo("notes", "1.0")
            .toolCall(tool, (exchange, request) -> readNote((String) request.arguments().get("name")))
            .build();
    }
}
