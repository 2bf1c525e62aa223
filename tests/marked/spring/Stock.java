import org.springaicommunity.mcp.annotation.McpTool;
import com.example.web.Reply;

class Stock {
    private Store store;

    @McpTool
    Object level(String item) {
        try {
            return store.level(item);
        } catch (java.io.IOException problem) { // ! swallowed-exception
            problem.printStackTrace();
        }
        return null;
    }

    @McpTool
    Object reserve(String item) {
        if (store.isLocked()) {
            return Reply.fail("the store is locked"); // ! error-as-success
        }
        return store.reserve(item);
    }
}
