package shop;

import org.springframework.ai.mcp.annotation.McpTool;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Leaves Spring's banner on, as a new project does. */
@SpringBootApplication
public class SpringShop {
    @McpTool(name = "stock", annotations = @McpTool.McpAnnotations(readOnlyHint = true))
    public String stock(String item) {
        return "Error: no item " + item;
    }

    public static void main(String[] arguments) {
        SpringApplication.run(
            SpringShop.class,
            "--spring.ai.mcp.server.stdio=true",
            "--spring.main.web-application-type=none",
            "--logging.level.root=off");
    }
}
