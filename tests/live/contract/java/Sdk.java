package measure;

import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.*;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Content;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

public class Server {
    public static void main(String[] arguments) throws InterruptedException {
        McpServer./*server*/
            .capabilities(ServerCapabilities.builder().tools(false).build())
            /*tools*/
            .build();
        Thread.currentThread().join();
    }
}
