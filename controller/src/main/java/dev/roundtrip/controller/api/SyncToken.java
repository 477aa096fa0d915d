package dev.roundtrip.controller.api;

import java.util.Arrays;

/**
 * The value of {@link MetadataKeys#SYNC_REQUESTED}.
 *
 * @param id any text that has not been used before
 * @param chartVersion the previewed version of the chart to accept, or empty
 * @param retryHooks whether to run a failed hook again
 */
public record SyncToken(String id, String chartVersion, boolean retryHooks) {
    private static final String CHART_VERSION = "chart-version=";
    private static final String RETRY_HOOKS = "retry-hooks";

    public SyncToken {
        if (id.contains(";") || chartVersion.contains(";")) {
            throw new IllegalArgumentException("neither the id nor the chart version may hold a semicolon");
        }
    }

    /** Accepts any text, because people and scripts set the annotation too. Unknown options are ignored. */
    public static SyncToken parse(String text) {
        String[] parts = text.split(";", -1);
        String chartVersion = "";
        boolean retryHooks = false;
        for (String part : Arrays.copyOfRange(parts, 1, parts.length)) {
            String option = part.strip();
            retryHooks |= option.equals(RETRY_HOOKS);
            if (option.startsWith(CHART_VERSION)) {
                chartVersion = option.substring(CHART_VERSION.length()).strip();
            }
        }
        return new SyncToken(parts[0], chartVersion, retryHooks);
    }

    public String print() {
        return id
                + (chartVersion.isEmpty() ? "" : ";" + CHART_VERSION + chartVersion)
                + (retryHooks ? ";" + RETRY_HOOKS : "");
    }
}
