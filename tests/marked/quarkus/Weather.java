// sdk: quarkus@1.13.1
// tools: forecast alerts
import io.quarkiverse.mcp.server.TextContent;
import io.quarkiverse.mcp.server.Tool;

class Weather {
    Station station;

    @Tool
    TextContent forecast(String city) {
        try {
            var reading = station.read(city);
            if (!reading.isSuccess()) {
                return new TextContent("Error: " + reading.getMessage()); // ! error-as-success
            }
            return new TextContent(reading.text());
        } catch (Exception e) {
            return new TextContent("Error: " + e.getMessage()); // ! error-as-success
        }
    }

    @Tool
    String alerts(String region) {
        if (region.isBlank()) {
            throw new IllegalArgumentException("region is required"); // ! hidden-error
        }
        return station.alerts(region);
    }
}
