import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

class Shelf {
    String page(String title) {
        try {
            return Files.readString(Path.of(title));
        } catch (IOException e) {
            return e.getMessage(); // ! error-as-success
        }
    }

    List<String> titles(Object word) {
        return Index.find(word);
    }
}
