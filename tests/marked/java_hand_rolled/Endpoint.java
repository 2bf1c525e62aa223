// tools: greet
import java.util.HashMap;
import java.util.Map;

class Endpoint {
    static final Map<String, Object> GREET = Map.of("name", "greet", "inputSchema", Map.of());

    Map<String, Object> handle(String method, Object id, Map<String, Object> params) {
        return switch (method) {
            case "tools/call" -> Map.of("jsonrpc", "2.0", "id", id, "result", call(params));
            default -> Map.of("jsonrpc", "2.0", "id", id, "result", Map.of("tools", GREET));
        };
    }

    Map<String, Object> call(Map<String, Object> params) {
        Map<String, Object> result = new HashMap<>();
        if (!"greet".equals(params.get("name"))) {
            result.put("error", "Unknown tool: " + params.get("name"));
            return result; // ! error-as-success
        }
        result.put("content", "Hello " + params.get("who")); // ! wrong-shape
        return result;
    }
}
