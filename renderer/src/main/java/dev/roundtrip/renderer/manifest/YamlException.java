package dev.roundtrip.renderer.manifest;

/** A file that cannot be read. The message gives file, line and remedy, and none of the text, which may be secret. */
public final class YamlException extends IllegalArgumentException {
    private final String problem;

    YamlException(String file, int line, String problem) {
        super(file + ":" + line + ": " + problem);
        this.problem = problem;
    }

    /** The cause and the remedy, without file and line. */
    public String problem() {
        return problem;
    }

    /** Whether the file is past a limit, so that no other reader should be given it. */
    public boolean isPastLimit() {
        return YamlProblems.LIMITS.contains(problem);
    }

    /** Whether other readers accept such a file and silently leave out an object. */
    public boolean hidesObjects() {
        return YamlProblems.HIDING.contains(problem);
    }
}
