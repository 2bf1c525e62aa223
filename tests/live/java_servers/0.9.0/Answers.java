class Answers {
    static String about(Object item) {
        return item.equals("rice") ? "2 kg" : "没有 " + item;
    }
}
