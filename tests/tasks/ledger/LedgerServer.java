import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.AsyncToolSpecification;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.JsonSchema;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A household ledger on the asynchronous server: balances, transfers, statements and exchange rates. */
public class LedgerServer {
    private static final Logger LOG = Logger.getLogger("ledger");

    /** One movement of money. Amounts are in cents, and negative when they leave the account. */
    record Entry(String account, YearMonth month, String purpose, long cents) {}

    private final Map<String, Long> balances = new ConcurrentHashMap<>(Map.of("giro", 125_000L, "savings", 480_000L));
    private final Map<String, Double> euroRates = Map.of("USD", 1.10, "GBP", 0.85, "JPY", 160.0);
    private final Map<String, Long> monthlyBudgets = Map.of("food", 40_000L, "rent", 90_000L);
    private final List<Entry> entries = new CopyOnWriteArrayList<>(List.of(
        new Entry("giro", YearMonth.of(2026, 1), "salary", 260_000),
        new Entry("giro", YearMonth.of(2026, 1), "rent", -90_000),
        new Entry("giro", YearMonth.of(2026, 1), "food", -31_250),
        new Entry("giro", YearMonth.of(2026, 2), "rent", -90_000),
        new Entry("giro", YearMonth.of(2026, 2), "food", -44_100),
        new Entry("savings", YearMonth.of(2026, 2), "interest", 1_200)));

    private static CallToolResult answer(String text) {
        return CallToolResult.builder().addTextContent(text).build();
    }

    private static CallToolResult failure(String text) {
        return CallToolResult.builder().addTextContent(text).isError(true).build();
    }

    private static String euros(long cents) {
        return String.format(Locale.ROOT, "%.2f EUR", cents / 100.0);
    }

    private static String argument(CallToolRequest request, String name) {
        return String.valueOf(request.arguments().get(name));
    }

    /** Completes empty for an account that does not exist. */
    private Mono<Long> balanceOf(String account) {
        return Mono.justOrEmpty(balances.get(account));
    }

    /** Stands for a call to a rate service, which fails for a currency that it does not quote. */
    private Mono<Double> rateOf(String currency) {
        Double rate = euroRates.get(currency.toUpperCase(Locale.ROOT));
        return rate == null ? Mono.error(new NoSuchElementException("no rate for " + currency)) : Mono.just(rate);
    }

    /** Moves money between two accounts, or changes nothing. */
    private synchronized long move(String from, String to, long cents) {
        for (String account : List.of(from, to)) {
            if (!balances.containsKey(account)) {
                throw new IllegalArgumentException("there is no account " + account);
            }
        }
        if (balances.get(from) < cents) {
            throw new IllegalArgumentException(from + " holds only " + euros(balances.get(from)));
        }
        balances.merge(to, cents, Long::sum);
        return balances.merge(from, -cents, Long::sum);
    }

    Mono<CallToolResult> balance(CallToolRequest request) {
        String account = argument(request, "account");
        return balanceOf(account)
            .map(cents -> answer(account + ": " + euros(cents)))
            .defaultIfEmpty(failure("There is no account " + account));
    }

    Mono<CallToolResult> transfer(CallToolRequest request) {
        String from = argument(request, "from");
        String to = argument(request, "to");
        return Mono.fromCallable(() -> move(from, to, Long.parseLong(argument(request, "cents"))))
            .doOnNext(left -> LOG.fine(() -> "moved money from " + from + " to " + to))
            .map(left -> answer("Done; " + from + " now holds " + euros(left)))
            .onErrorResume(e -> Mono.just(failure("Cannot transfer: " + e.getMessage())));
    }

    Mono<CallToolResult> statement(CallToolRequest request) {
        String account = argument(request, "account");
        String month = argument(request, "month");
        return Flux.fromIterable(entries)
            .filter(entry -> entry.account().equals(account) && entry.month().toString().equals(month))
            .map(entry -> entry.purpose() + ": " + euros(entry.cents()))
            .collectList()
            .map(lines -> answer(lines.isEmpty() ? "No entries for " + account + " in " + month : String.join("\n", lines)));
    }

    Mono<CallToolResult> convert(CallToolRequest request) {
        String currency = argument(request, "currency");
        return rateOf(currency)
            .map(rate -> rate * Long.parseLong(argument(request, "cents")) / 100)
            .map(amount -> answer(String.format(Locale.ROOT, "%.2f %s", amount, currency)))
            .onErrorResume(e -> Mono.just(failure("Cannot convert: " + e.getMessage())));
    }

    Mono<CallToolResult> budgetLeft(CallToolRequest request) {
        String purpose = argument(request, "purpose");
        String month = argument(request, "month");
        Long budget = monthlyBudgets.get(purpose);
        if (budget == null) {
            return Mono.just(failure("There is no budget for " + purpose));
        }
        return Flux.fromIterable(entries)
            .filter(entry -> entry.purpose().equals(purpose) && entry.month().toString().equals(month))
            .reduce(budget, (left, entry) -> left + entry.cents())
            .map(left -> answer(euros(left) + " left for " + purpose));
    }

    /** A tool whose parameters are all required strings. */
    private static Tool tool(String name, String description, String... parameters) {
        Map<String, Object> properties = new LinkedHashMap<>();
        for (String parameter : parameters) {
            properties.put(parameter, Map.of("type", "string"));
        }
        JsonSchema schema = new JsonSchema("object", properties, Arrays.asList(parameters), false, null, null);
        return Tool.builder().name(name).description(description).inputSchema(schema).build();
    }

    List<AsyncToolSpecification> tools() {
        return List.of(
            AsyncToolSpecification.builder()
                .tool(tool("balance", "What an account holds now. The accounts are giro and savings.", "account"))
                .callHandler((exchange, request) -> balance(request))
                .build(),
            AsyncToolSpecification.builder()
                .tool(tool("transfer", "Move an amount, in cents, from one account to another.", "from", "to", "cents"))
                .callHandler((exchange, request) -> transfer(request))
                .build(),
            AsyncToolSpecification.builder()
                .tool(tool("statement", "An account's entries in one month, such as 2026-01.", "account", "month"))
                .callHandler((exchange, request) -> statement(request))
                .build(),
            AsyncToolSpecification.builder()
                .tool(tool("convert", "An amount in euro cents in another currency, at today's rate.", "cents", "currency"))
                .callHandler((exchange, request) -> convert(request))
                .build(),
            AsyncToolSpecification.builder()
                .tool(tool("budget_left", "What is left of a month's budget for food or rent.", "purpose", "month"))
                .callHandler((exchange, request) -> budgetLeft(request))
                .build());
    }

    public static void main(String[] args) {
        McpServer.async(new StdioServerTransportProvider(McpJsonDefaults.getMapper()))
            .serverInfo("ledger", "1.0")
            .instructions("Check the balance before a transfer, and never move money that the user did not name.")
            .capabilities(ServerCapabilities.builder().tools(false).build())
            .tools(new LedgerServer().tools())
            .build();
    }
}
