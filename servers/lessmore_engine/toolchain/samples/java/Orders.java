import java.util.ArrayList;
import java.util.List;

/** Set-up runs its training queries on this class when there is no project yet. */
@Deprecated
public class Orders implements Comparable<Orders> {
    private final List<String> names = new ArrayList<>();
    private String last = "";

    public String getLast(String prefix, int limit) {
        String result = prefix + String.valueOf(limit);
        for (String name : names) {
            if (name.equals(prefix)) {
                result = new StringBuilder(name).append(last).toString();
            }
        }
        return result;
    }

    public void add(String name) {
        try {
            names.add(name.trim());
            last = name;
            names.forEach(each -> System.out.println(getLast(each, 1)));
        } catch (RuntimeException error) {
            throw new IllegalStateException(error);
        }
    }

    @Override
    public int compareTo(Orders other) {
        return last.equals(other.last) ? 0 : 1;
    }
}
