package dev.roundtrip.renderer.manifest;

import java.util.Set;
import java.util.regex.Pattern;

/** The messages for invalid YAML. The parser's own messages are never passed on, because they quote the source. */
final class YamlProblems {
    static final String CARRIAGE_RETURN =
            "a line ends in a carriage return alone. Save the file with LF or CRLF line ends";
    static final String TOO_DEEP = "values are nested more than " + YamlLimits.MAX_DEPTH + " deep. Flatten them";
    static final String TOO_MANY =
            "more than 500,000 values are in one document or file. Split them over several files";
    static final String TOO_LONG = "the document that starts here has more than 8 MiB. Split it with lines of ---";
    static final String EXPANDS = "aliases expand to more than 250,000 values, 8 million characters or "
            + YamlLimits.MAX_DEPTH + " levels. Use fewer, or split the file";
    static final Set<String> LIMITS = Set.of(TOO_DEEP, TOO_MANY, TOO_LONG, EXPANDS);
    static final String NOT_FINITE = "the number is not finite. If it is meant as text, put it in quotes";
    static final String ESCAPE =
            "a double-quoted value has an unknown escape. Double the backslash, or use single quotes";
    static final String ALIAS = "a value that starts with * is an alias, and this document has no such anchor."
            + " If it is meant as text, put it in quotes";
    static final String ANCHOR = "a value that starts with & or * is an anchor or alias, and this is not a valid one."
            + " If it is meant as text, put it in quotes";
    static final String SECOND_DOCUMENT =
            "there is text after the end of the document. Check the indentation, or put a line"
                    + " of --- before the next document";
    static final String RUN_TOGETHER = "kind, metadata or items is given twice, so two manifests have run together."
            + " Put a line of --- between them, or in a list a dash before each";
    static final Set<String> HIDING = Set.of(CARRIAGE_RETURN, SECOND_DOCUMENT, RUN_TOGETHER);
    private static final Pattern STRAY_SPACE = Pattern.compile("(?m)(?:^ *-?|:)\\u00A0");

    private YamlProblems() {}

    /** Translates the parser's {@code complaint} about {@code line}. */
    static String explain(String complaint, String previousLine, String line) {
        if (line.startsWith("<<<<<<<") || line.startsWith("=======") || line.startsWith(">>>>>>>")) {
            return "the file holds a merge conflict. Resolve it";
        }
        if (line.startsWith("```")) {
            return "the file holds a Markdown code fence. Remove it";
        }
        if (STRAY_SPACE.matcher(previousLine + "\n" + line).find()) {
            return "this line or the one before has a no-break space where YAML needs a plain one. Type it again";
        }
        if (complaint.contains("escape")) {
            return ESCAPE;
        }
        if (line.substring(0, line.length() - line.stripLeading().length()).contains("\t")) {
            return "the line is indented with a tab. Indent with spaces";
        }
        if (complaint.contains("anchor") || complaint.contains("alias")) {
            return ANCHOR;
        }
        if (complaint.contains("quoted scalar")) {
            return "a quote is never closed. Close it";
        }
        if (complaint.contains("mapping values")) {
            return "a colon followed by a space is not allowed here. Check the indentation, or put the value in quotes";
        }
        if (complaint.contains("simple key")) {
            return "a key lacks its colon and space. Add them, or check the indentation";
        }
        if (complaint.contains("flow")) {
            return "a [list] or {map} is malformed. Check its commas and brackets, or put the value in quotes";
        }
        if (complaint.contains("document start")) {
            return SECOND_DOCUMENT;
        }
        return "this is not valid YAML. Check the indentation, and put in quotes a value that starts with punctuation";
    }
}
