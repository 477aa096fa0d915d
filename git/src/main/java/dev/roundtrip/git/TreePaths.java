package dev.roundtrip.git;

/** The rules for paths in a {@link Tree}. */
public final class TreePaths {
    private TreePaths() {}

    /** Whether no segment of the path is empty, {@code .} or {@code ..}, or contains a NUL. */
    public static boolean isPlain(String path) {
        for (String name : path.split("/", -1)) {
            if (name.isEmpty() || name.equals(".") || name.equals("..") || name.indexOf('\0') >= 0) {
                return false;
            }
        }
        return true;
    }

    public static String child(String folder, String name) {
        return folder.isEmpty() ? name : folder + "/" + name;
    }
}
