package dev.roundtrip.controller.cluster;

/**
 * The order of resource versions. The API server's are numbers, which grow for as long as {@link EtcdRestoreDetector} holds. An
 * aggregated API's may be anything, and then have no order.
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
     * Whether a list shows a history other than the one that was watched.
     *
     * @param listed the version at which the list shows an object
     * @param known the newest version at which that object was seen, or seen to be absent
     * @param watched the version up to which every change has been delivered
     */
    public static boolean contradicts(String listed, String known, String watched) {
        boolean missed = precedes(known, listed) && areOrdered(listed, watched) && !precedes(watched, listed);
        return missed || precedes(listed, known);
    }

    /** Names only the kind, since every GitSync is told, and the object may be another tenant's. */
    public static String wentBack(String kind, String from, String to) {
        return "a " + kind + " that was known at resource version " + from + " is now at " + to;
    }

    private static boolean isNumber(String text) {
        return !text.isEmpty() && text.chars().allMatch(c -> c >= '0' && c <= '9');
    }
}
