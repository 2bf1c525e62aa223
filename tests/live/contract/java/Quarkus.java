package measure;

import io.quarkiverse.mcp.server.*;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.util.List;
import java.util.Map;

public class Server {
    public record Out(int a) {}

    /*tools*/
}
