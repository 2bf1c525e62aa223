import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The shop's orders, in memory. */
public class OrderBook {
    enum Status { PLACED, SHIPPED, CANCELLED }

    record Line(String product, int count, BigDecimal price) {}

    record Order(String id, String customer, LocalDate placed, Status status, List<Line> lines) {
        BigDecimal total() {
            BigDecimal total = BigDecimal.ZERO;
            for (Line line : lines) {
                total = total.add(line.price().multiply(BigDecimal.valueOf(line.count())));
            }
            return total;
        }
    }

    private final Map<String, Order> orders = new LinkedHashMap<>();

    OrderBook() {
        add(new Order("A-1", "mira", LocalDate.of(2026, 1, 5), Status.SHIPPED,
            List.of(new Line("Teapot", 1, new BigDecimal("34.50")), new Line("Cup", 4, new BigDecimal("6.25")))));
        add(new Order("A-2", "mira", LocalDate.of(2026, 2, 11), Status.PLACED,
            List.of(new Line("Sencha 100 g", 2, new BigDecimal("9.90")))));
        add(new Order("A-3", "jon", LocalDate.of(2026, 2, 20), Status.PLACED,
            List.of(new Line("Kettle", 1, new BigDecimal("58.00")))));
    }

    private void add(Order order) {
        orders.put(order.id(), order);
    }

    Optional<Order> find(String id) {
        return Optional.ofNullable(orders.get(id));
    }

    List<Order> all() {
        return new ArrayList<>(orders.values());
    }

    void cancel(Order order) {
        if (order.status() != Status.PLACED) {
            throw new IllegalStateException("order " + order.id() + " is already " + order.status());
        }
        add(new Order(order.id(), order.customer(), order.placed(), Status.CANCELLED, order.lines()));
    }
}
