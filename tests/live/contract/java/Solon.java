package measure;

import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.noear.solon.ai.annotation.ToolMapping;
import org.noear.solon.ai.chat.tool.MethodToolProvider;
import org.noear.solon.ai.mcp.McpChannel;
import org.noear.solon.ai.mcp.server.McpServerEndpointProvider;

public class Server {
    public record Out(int a) {}

    /*tools*/

    public static void main(String[] arguments) throws InterruptedException {
        var endpoint = McpServerEndpointProvider.builder().channel(McpChannel.STDIO).build();
        endpoint.addTool(new MethodToolProvider(new Server()));
        endpoint.postStart();
        Thread.currentThread().join();
    }
}
