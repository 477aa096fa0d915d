package dev.roundtrip.renderer;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Limits the number of notices of a render, so that one cause does not crowd out the others. */
public final class Notices {
    private static final int PER_CAUSE = 10;
    private static final int IN_ALL = 40;

    private Notices() {}

    /** Each notice has the form {@code subject: cause}. Those that are cut are replaced by a count. */
    public static List<String> bounded(List<String> notices) {
        if (notices.size() <= PER_CAUSE) {
            return notices;
        }
        Map<String, List<String>> byCause = new LinkedHashMap<>();
        notices.forEach(notice -> byCause.computeIfAbsent(
                        notice.substring(notice.indexOf(": ") + 1).strip(), _ -> new ArrayList<>())
                .add(notice));
        int share = Math.clamp(IN_ALL / byCause.size() - 1, 1, PER_CAUSE);
        List<String> shown = new ArrayList<>();
        int unshown = 0;
        for (Map.Entry<String, List<String>> cause : byCause.entrySet()) {
            List<String> alike = cause.getValue();
            if (shown.size() >= IN_ALL) {
                unshown += alike.size();
            } else if (alike.size() <= share + 1) {
                shown.addAll(alike);
            } else {
                shown.addAll(alike.subList(0, share));
                shown.add("and %d more: %s".formatted(alike.size() - share, cause.getKey()));
            }
        }
        if (unshown > 0) {
            shown.add("and %d more notices".formatted(unshown));
        }
        return shown;
    }
}
