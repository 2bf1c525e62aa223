package shop;

import java.util.List;
import java.util.Map;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.stereotype.Component;

@Component
public class Tools {
    private final Store store = new Store();

    @Tool(description = "Reads a note")
    public String readNote(String name) {
        return store.readNote(name);
    }

    @Tool(description = "Counts an item")
    public String countItem(String item) {
        return store.count(item);
    }

    @Tool(description = "Counts several items")
    public String countItems(String items) {
        return store.countAll(items);
    }

    @Tool(description = "Counts, and then waits")
    public String slowCount(String item, int millis) {
        return store.slowCount(item, millis);
    }

    @Tool(description = "Ships an item")
    public String shipItem(String item) {
        return store.ship(item);
    }

    @Tool(description = "扣减库存")
    public Result<Integer> takeItem(String item, int amount) {
        return store.take(item, amount);
    }

    @Tool(description = "查询支付状态")
    public Result<String> paymentStatus(String order) {
        return store.payment(order);
    }

    @Tool(description = "批量查询支付状态")
    public List<Result<String>> paymentStatuses(String orders) {
        return store.payments(orders);
    }

    @Tool(description = "Validates a SKU")
    public Map<String, Object> validateSku(String sku) {
        return store.validate(sku);
    }

    @Tool(description = "Runs a job")
    public Map<String, Object> runJob(String name, int size) {
        return store.runJob(name, size);
    }

    @Tool(description = "Tells how a job ended")
    public Map<String, Object> jobResult(String name) {
        return store.jobResult(name);
    }

    @Tool(description = "Syncs the stock")
    public String syncSupplier(String state) {
        return store.sync(state);
    }

    @Tool(description = "Splits a bill")
    public String splitBill(int total, int people) {
        try {
            if (total < 0) {
                return "Error: the total " + total + " is negative";
            }
            return total / people + " each";
        } catch (Exception e) {
            Store.audit("splitBill crashed");
            return "Error: " + e.getMessage();
        } finally {
            Store.audit("splitBill ended");
        }
    }

    @Tool(description = "Renames the shop")
    public String renameShop(String name) {
        if (name.isBlank()) {
            return "Error: the name is required";
        }
        Store.audit("renamed to " + name);
        return "The shop is now " + name;
    }

    @Tool(description = "Finds an item's shelf")
    public String findShelf(String item) {
        if (!item.equals("tea")) {
            return "{\"success\": false, \"error\": \"no shelf holds " + item + "\"}";
        }
        return "{\"success\": true, \"shelf\": 1}";
    }

    @Tool(description = "Imports prices")
    public String importPrices(int good, int bad) {
        if (good + bad == 0) {
            return "Error: no prices were given";
        }
        if (bad > 0) {
            return "Failed: " + bad + ", passed: " + good;
        }
        return "Imported " + good;
    }

    @Tool(description = "Plans a walk past two items")
    public String planWalk(String first, String second) {
        return "Stops: " + findShelf(first) + ", " + findShelf(second);
    }
}
