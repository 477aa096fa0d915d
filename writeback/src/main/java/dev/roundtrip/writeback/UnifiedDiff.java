package dev.roundtrip.writeback;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.algorithm.myers.MyersDiffWithLinearSpace;
import com.github.difflib.patch.Patch;
import java.util.List;
import java.util.stream.Collectors;

/** Two texts' differences, as {@code git diff} prints them. */
final class UnifiedDiff {
    static final String NOTHING = "/dev/null";
    private static final int CONTEXT_LINES = 3;

    private UnifiedDiff() {}

    static String of(String fromName, List<String> from, String toName, List<String> to) {
        // The default algorithm groups changes better, but takes quadratic time over a file that comes or goes.
        Patch<String> patch = from.isEmpty() || to.isEmpty()
                ? DiffUtils.diff(from, to, new MyersDiffWithLinearSpace<>())
                : DiffUtils.diff(from, to);
        return UnifiedDiffUtils.generateUnifiedDiff(fromName, toName, from, patch, CONTEXT_LINES).stream()
                .map(line -> line + "\n")
                .collect(Collectors.joining());
    }
}
