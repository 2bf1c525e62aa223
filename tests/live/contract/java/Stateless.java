package measure;

import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpStatelessServerHandler;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.*;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import reactor.core.publisher.Mono;

/** The SDK's stateless transports are all HTTP, so this one carries the same handler over stdio. */
public class Server implements McpStatelessServerTransport {
    private McpStatelessServerHandler handler;

    public void setMcpHandler(McpStatelessServerHandler handler) {
        this.handler = handler;
    }

    public Mono<Void> closeGracefully() {
        return Mono.empty();
    }

    public static void main(String[] arguments) throws Exception {
        var transport = new Server();
        McpServer.sync(transport)
            .capabilities(ServerCapabilities.builder().tools(false).build())
            /*tools*/
            .build();
        var mapper = /*mapper*/;
        var wire = new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.out), true);
        for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
            if (io.modelcontextprotocol.spec.McpSchema.deserializeJsonRpcMessage(mapper, lines.nextLine()) instanceof JSONRPCRequest call) {
                var response = transport.handler.handleRequest(McpTransportContext.EMPTY, call).block();
                if (response != null) wire.println(mapper.writeValueAsString(response));
            }
        }
    }
}
