import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;

/** The time tool in Java, with no SDK. Clients refuse its results. */
public class TimeTool {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final DateTimeFormatter FORMAT = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm");

    public static void main(String[] args) throws IOException {
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            JsonNode request = JSON.readTree(line);
            if (request.has("id")) {
                System.out.println(JSON.writeValueAsString(respond(request)));
            }
        }
    }

    static Map<String, Object> respond(JsonNode request) {
        JsonNode id = request.get("id");
        switch (request.path("method").asText()) {
            case "initialize":
                return Map.of("jsonrpc", "2.0", "id", id, "result", initialize());
            case "tools/list":
                return Map.of("jsonrpc", "2.0", "id", id, "result", listTools());
            case "tools/call":
                return Map.of("jsonrpc", "2.0", "id", id, "result", getTime(request.at("/params/arguments")));
            default:
                return Map.of("jsonrpc", "2.0", "id", id, "error", Map.of("code", -32601, "message", "No such method"));
        }
    }

    static Map<String, Object> initialize() {
        return Map.of(
            "protocolVersion", "2025-06-18",
            "capabilities", Map.of("tools", Map.of()),
            "serverInfo", Map.of("name", "time", "version", "1.0"));
    }

    static Map<String, Object> listTools() {
        Map<String, Object> schema = Map.of(
            "type", "object",
            "properties", Map.of("timezone", Map.of("type", "string")),
            "required", List.of("timezone"));
        return Map.of("tools", List.of(Map.of(
            "name", "get_time",
            "description", "The current time in an IANA time zone.",
            "annotations", Map.of("readOnlyHint", true),
            "inputSchema", schema)));
    }

    static Map<String, Object> getTime(JsonNode arguments) {
        String timezone = arguments.path("timezone").asText();
        try {
            String now = ZonedDateTime.now(ZoneId.of(timezone)).format(FORMAT);
            return Map.of("content", now + " in " + timezone);
        } catch (DateTimeException e) {
            return Map.of("content", "Unknown time zone: " + timezone);
        }
    }
}
