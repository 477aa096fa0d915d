package dev.roundtrip.controller.cluster;

/**
 * Compares resource versions. The API server's are numbers, which grow within one epoch of the {@link
 * EtcdRestoreDetector}. An aggregated API's may be any text, and then have no order.
 */
public final class ResourceVersions {
    private ResourceVersions() {}

    public static boolean areOrdered(String one, String other) {
        return isNumber(one) && isNumber(other);
    }

    public static boolean precedes(String one, String other) {
        return areOrdered(one, other)
                && (one.length() == other.length() ? one.compareTo(other) < 0 : one.length() < other.length());
    }

    /**
     * Whether a list shows a different history than the watch delivered.
     *
     * @param listed the version at which the list shows an object
     * @param known the newest version at which that object was seen, or seen to be absent
     * @param delivered the version up to which every change has been delivered
     */
    public static boolean contradicts(String listed, String known, String delivered) {
        boolean missed = precedes(known, listed) && areOrdered(listed, delivered) && !precedes(delivered, listed);
        return missed || precedes(listed, known);
    }

    /** Names only the kind, because every GitSync gets the message and the object may be another tenant's. */
    public static String wentBack(String kind, String from, String to) {
        return "a " + kind + " that was known at resource version " + from + " is now at " + to;
    }

    private static boolean isNumber(String text) {
        return !text.isEmpty() && text.chars().allMatch(c -> c >= '0' && c <= '9');
    }
}
