import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.util.List;
import java.util.stream.Collectors;

/** A lending library. */
public class Library {
    record Book(String id, String title, int copies) {}

    static final List<Book> BOOKS = List.of(new Book("b1", "Dune", 2), new Book("b2", "Emma", 0), new Book("b3", "Ulysses", 1));

    static CallToolResult answer(String text) {
        return CallToolResult.builder().addTextContent(text).build();
    }

    static CallToolResult searchBooks(String words) {
        String found = BOOKS.stream()
            .filter(book -> book.title().toLowerCase().contains(words.toLowerCase()))
            .map(book -> book.id() + ": " + book.title())
            .collect(Collectors.joining("\n"));
        return answer(found.isEmpty() ? "No books match " + words : found);
    }

    static CallToolResult checkCopies(String id) {
        for (Book book : BOOKS) {
            if (book.id().equals(id)) {
                return answer(book.title() + ": " + book.copies() + " on the shelf");
            }
        }
        return CallToolResult.builder().addTextContent("No book has the id " + id).isError(true).build();
    }

    static CallToolResult lateFee(String days) {
        int cents = 0;
        try {
            cents = Integer.parseInt(days) * 25;
        } catch (NumberFormatException e) {
            return CallToolResult.builder().addTextContent("days must be a whole number, not " + days).isError(true).build();
        }
        return answer(cents + " cents");
    }

    static Tool tool(String name, String description, String parameter) {
        String schema = "{\"type\":\"object\",\"properties\":{\"" + parameter + "\":{\"type\":\"string\"}}}";
        return Tool.builder(name, McpJsonDefaults.getMapper(), schema).description(description).build();
    }

    public static void main(String[] args) {
        McpServer.sync(new StdioServerTransportProvider(McpJsonDefaults.getMapper()))
            .serverInfo("library", "1.0")
            .toolCall(tool("search_books", "Find books by a part of their title.", "words"),
                (exchange, request) -> searchBooks((String) request.arguments().get("words")))
            .toolCall(tool("check_copies", "How many copies of a book are on the shelf.", "book_id"),
                (exchange, request) -> checkCopies((String) request.arguments().get("book_id")))
            .toolCall(tool("late_fee", "The fee for a book that is this many days late.", "days"),
                (exchange, request) -> lateFee((String) request.arguments().get("days")))
            .build();
    }
}
