import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Lets a support agent look up, cancel and refund the orders of a tea shop. */
public class OrderServer {
    private static final Logger LOG = Logger.getLogger("orders");
    private static final McpJsonMapper JSON = McpJsonDefaults.getMapper();
    private static final Map<String, Integer> COUPON_PERCENT = Map.of("SPRING10", 10, "FRIEND25", 25);

    private static final String BY_ID = """
        {
          "type": "object",
          "properties": {"id": {"type": "string", "description": "The order's number, such as A-1"}},
          "required": ["id"]
        }""";
    private static final String BY_CUSTOMER = """
        {
          "type": "object",
          "properties": {"customer": {"type": "string", "description": "The customer's login"}},
          "required": ["customer"]
        }""";
    private static final String BY_PERIOD = """
        {
          "type": "object",
          "properties": {
            "from": {"type": "string", "description": "The first day, such as 2026-01-01"},
            "to": {"type": "string", "description": "The last day, which counts too"}
          },
          "required": ["from", "to"]
        }""";
    private static final String WITH_COUPON = """
        {
          "type": "object",
          "properties": {"id": {"type": "string"}, "coupon": {"type": "string", "description": "The printed code"}},
          "required": ["id", "coupon"]
        }""";
    private static final String TOTAL = """
        {"type": "object", "properties": {"total": {"type": "number"}, "lines": {"type": "integer"}}, "required": ["total", "lines"]}""";

    private final OrderBook book = new OrderBook();

    private static CallToolResult answer(String text) {
        return CallToolResult.builder().addTextContent(text).isError(false).build();
    }

    private static CallToolResult failure(String text) {
        return CallToolResult.builder().addTextContent(text).isError(true).build();
    }

    private static String describe(OrderBook.Order order) {
        return "%s by %s on %s: %s, %s EUR".formatted(order.id(), order.customer(), order.placed(), order.status(), order.total());
    }

    /** One order with each of its lines. */
    SyncToolSpecification getOrder() {
        Tool tool = Tool.builder("get_order", JSON, BY_ID).description("Show one order with all its lines.").build();
        return SyncToolSpecification.builder().tool(tool).callHandler((exchange, request) -> {
            String id = (String) request.arguments().get("id");
            Optional<OrderBook.Order> order = book.find(id);
            if (order.isEmpty()) {
                return failure("There is no order " + id);
            }
            StringBuilder text = new StringBuilder(describe(order.get()));
            for (OrderBook.Line line : order.get().lines()) {
                text.append("\n").append(line.count()).append(" x ").append(line.product());
            }
            return answer(text.toString());
        }).build();
    }

    /** A customer's orders, oldest first. */
    SyncToolSpecification customerOrders() {
        Tool tool = Tool.builder("customer_orders", JSON, BY_CUSTOMER).description("List a customer's orders.").build();
        return SyncToolSpecification.builder().tool(tool).callHandler((exchange, request) -> {
            String customer = (String) request.arguments().get("customer");
            List<String> found = book.all().stream()
                .filter(order -> order.customer().equalsIgnoreCase(customer))
                .map(OrderServer::describe)
                .toList();
            return answer(found.isEmpty() ? customer + " has no orders" : String.join("\n", found));
        }).build();
    }

    /** The sum of an order, as data for the invoice. */
    SyncToolSpecification orderTotal() {
        Tool tool = Tool.builder("order_total", JSON, BY_ID).description("The sum of an order.").outputSchema(JSON, TOTAL).build();
        return SyncToolSpecification.builder().tool(tool).callHandler((exchange, request) -> {
            String id = (String) request.arguments().get("id");
            OrderBook.Order order = book.find(id).orElse(null);
            if (order == null) {
                return failure("There is no order " + id);
            }
            Map<String, Object> sum = Map.of("total", order.total(), "lines", order.lines().size());
            return CallToolResult.builder().addTextContent(order.total() + " EUR").structuredContent(sum).build();
        }).build();
    }

    /** Cancels an order that has not left the shop. */
    SyncToolSpecification cancelOrder() {
        Tool tool = Tool.builder("cancel_order", JSON, BY_ID).description("Cancel an order that is not shipped.").build();
        return SyncToolSpecification.builder().tool(tool).callHandler((exchange, request) -> {
            String id = (String) request.arguments().get("id");
            OrderBook.Order order = book.find(id).orElse(null);
            if (order == null) {
                return failure("There is no order " + id);
            }
            try {
                book.cancel(order);
            } catch (IllegalStateException e) {
                LOG.log(Level.FINE, "cancel refused", e);
                return failure("Cannot cancel: " + e.getMessage());
            }
            return answer("Cancelled " + id);
        }).build();
    }

    /** What the shop took between two days, without cancelled orders. */
    SyncToolSpecification revenue() {
        Tool tool = Tool.builder("revenue", JSON, BY_PERIOD).description("The takings between two days.").build();
        return SyncToolSpecification.builder().tool(tool).callHandler((exchange, request) -> {
            try {
                LocalDate from = LocalDate.parse((String) request.arguments().get("from"));
                LocalDate to = LocalDate.parse((String) request.arguments().get("to"));
                return answer(takings(from, to) + " EUR");
            } catch (DateTimeParseException e) {
                return failure(e.getParsedString() + " is not a date such as 2026-01-31");
            }
        }).build();
    }

    private BigDecimal takings(LocalDate from, LocalDate to) {
        return book.all().stream()
            .filter(order -> order.status() != OrderBook.Status.CANCELLED)
            .filter(order -> !order.placed().isBefore(from) && !order.placed().isAfter(to))
            .map(OrderBook.Order::total)
            .reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    /** What an order would cost with a coupon. Changes nothing. */
    SyncToolSpecification tryCoupon() {
        Tool tool = Tool.builder("try_coupon", JSON, WITH_COUPON).description("The price with a coupon.").build();
        return SyncToolSpecification.builder().tool(tool).callHandler((exchange, request) -> {
            String id = (String) request.arguments().get("id");
            String coupon = (String) request.arguments().get("coupon");
            OrderBook.Order order = book.find(id).orElse(null);
            if (order == null) {
                return failure("There is no order " + id);
            }
            Integer percent = COUPON_PERCENT.get(coupon);
            if (percent == null) {
                return failure("The coupon " + coupon + " is not valid");
            }
            BigDecimal share = BigDecimal.valueOf(100 - percent).movePointLeft(2);
            return answer(order.total().multiply(share).setScale(2, RoundingMode.HALF_UP) + " EUR");
        }).build();
    }

    public static void main(String[] args) {
        OrderServer shop = new OrderServer();
        McpServer.sync(new StdioServerTransportProvider(JSON))
            .serverInfo("orders", "1.0")
            .instructions("Look an order up before you cancel it, and tell the customer its total.")
            .capabilities(ServerCapabilities.builder().tools(false).build())
            .tools(shop.getOrder(), shop.customerOrders(), shop.orderTotal(), shop.cancelOrder(), shop.revenue(), shop.tryCoupon())
            .build();
        LOG.fine("serving on stdio");
    }
}
