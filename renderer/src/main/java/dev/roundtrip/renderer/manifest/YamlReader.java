package dev.roundtrip.renderer.manifest;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Reads YAML and JSON as kubectl does, except that a file of which kubectl would silently lose or garble a part is an
 * error. Every method throws {@link YamlException}, in which {@code file} names the input.
 */
public final class YamlReader {
    /** @param line where the value starts, counted from 1 */
    public record Document(JsonNode value, int line) {}

    public interface Receiver<E extends Exception> {
        void accept(Document document) throws E;
    }

    /** The heap for an empty map and its entry in the parent, which is the most that any value takes. */
    private static final int BYTES_PER_VALUE = 160;

    private YamlReader() {}

    /** The documents that are not empty, in order. */
    public static List<Document> documents(String file, byte[] bytes) {
        List<Document> documents = new ArrayList<>();
        read(file, bytes, new YamlLimits(), documents::add);
        return documents;
    }

    /**
     * Passes on the documents one by one. The receiver must not keep them, since the limit on values applies to each
     * alone.
     */
    public static <E extends Exception> void each(String file, byte[] bytes, Receiver<E> receiver) throws E {
        YamlLimits limits = new YamlLimits();
        YamlReader.<E>read(file, bytes, limits, document -> {
            receiver.accept(document);
            limits.release();
        });
    }

    /** A high estimate of the bytes of heap that {@link #documents} needs, or {@link #each} if {@code oneByOne}. */
    public static long memoryFor(byte[] bytes, boolean oneByOne) {
        long most = 0;
        int start = 0;
        int values = 0;
        int anchors = 0;
        int aliases = 0;
        for (int i = 1; i <= bytes.length; i++) {
            byte before = bytes[i - 1];
            values += before == '\n' || before == ',' || before == ':' || before == '[' || before == '-' ? 1 : 0;
            aliases += before == '*' ? 1 : 0;
            anchors += before == '&' && startsAnchor(bytes, i - 1) ? 1 : 0;
            if (i == bytes.length || (before == '\n' && startsMarker(bytes, i))) {
                long text = 10L * Math.min(i - start, YamlLimits.MAX_DOCUMENT);
                most = Math.max(most, text + (long) BYTES_PER_VALUE * Math.min(values, YamlLimits.MAX_HELD));
                start = i;
                values = oneByOne ? 0 : values;
            }
        }
        // Each anchor can at most multiply the values by the number of aliases.
        double copies = Math.pow(1 + aliases, anchors) - 1;
        return 3L * bytes.length + most + (long) Math.min(copies * most, BYTES_PER_VALUE / 2 * YamlLimits.MAX_VALUES);
    }

    private static boolean startsAnchor(byte[] bytes, int at) {
        boolean named = at + 1 < bytes.length && bytes[at + 1] > '&';
        return named && (at == 0 || bytes[at - 1] < '0' || bytes[at - 1] == '[' || bytes[at - 1] == '{');
    }

    /** The values of {@link #documents}, without their lines. */
    public static List<JsonNode> values(String file, byte[] bytes) {
        return documents(file, bytes).stream().map(Document::value).toList();
    }

    /** Returns no values if the text is not YAML. */
    public static List<JsonNode> valuesIfYaml(byte[] bytes) {
        try {
            return values("", bytes);
        } catch (YamlException _) {
            return List.of();
        }
    }

    private static boolean startsMarker(byte[] bytes, int at) {
        return at + 2 < bytes.length && bytes[at] == '-' && bytes[at + 1] == '-' && bytes[at + 2] == '-';
    }

    private static <E extends Exception> void read(String file, byte[] bytes, YamlLimits limits, Receiver<E> receiver)
            throws E {
        String text = decode(file, bytes);
        JsonStream json = new JsonStream(file, text, limits);
        int yamlStart = json.readInto(receiver);
        try {
            if (yamlStart < text.length()) {
                String yaml = text.substring(yamlStart).replace("\r\n", "\n");
                split(file, yaml, lineAt(text, yamlStart), limits, receiver);
            }
        } catch (YamlException e) {
            throw json.choose(e);
        }
    }

    /** The value of a file that holds one document, or {@link Json#ABSENT} if it holds none. */
    public static JsonNode read(String file, byte[] bytes) {
        List<Document> documents = documents(file, bytes);
        if (documents.size() > 1) {
            throw new YamlException(file, documents.get(1).line(), "a second document starts here. Keep only one");
        }
        return documents.isEmpty() ? Json.ABSENT : documents.getFirst().value();
    }

    static int lineAt(CharSequence text, int offset) {
        int line = 1;
        for (int i = 0; i < offset; i++) {
            line += text.charAt(i) == '\n' ? 1 : 0;
        }
        return line;
    }

    private static String decode(String file, byte[] bytes) {
        Charset charset = TextFiles.charsetOf(bytes);
        CharBuffer text = CharBuffer.allocate(bytes.length);
        boolean broken =
                charset.newDecoder().decode(ByteBuffer.wrap(bytes), text, true).isError();
        text.flip();
        if (broken) {
            throw new YamlException(
                    file, lineAt(text, text.length()), "the text is not valid " + charset + ". Save the file as UTF-8");
        }
        return TextFiles.withoutMark(text.toString());
    }

    /** Splits like kubectl: at every line that starts with three dashes, before any YAML is parsed. */
    private static <E extends Exception> void split(
            String file, String lines, int firstLine, YamlLimits limits, Receiver<E> receiver) throws E {
        String text = lines.endsWith("\n") ? lines : lines + "\n";
        int start = 0;
        int startLine = firstLine;
        for (int at = 0, line = firstLine; at < text.length(); line++) {
            int next = text.indexOf('\n', at) + 1;
            if (text.startsWith("---", at)) {
                requireBareMarker(file, line, text.substring(at + 3, next));
                document(file, text.substring(start, at), startLine, limits, receiver);
                start = next;
                startLine = line + 1;
            }
            at = next;
        }
        document(file, text.substring(start), startLine, limits, receiver);
    }

    private static <E extends Exception> void document(
            String file, String text, int line, YamlLimits limits, Receiver<E> receiver) throws E {
        if (text.length() > YamlLimits.MAX_DOCUMENT) {
            throw new YamlException(file, line, YamlProblems.TOO_LONG);
        }
        Optional<Document> document = new YamlDocument(file, text, line, limits).read();
        if (document.isPresent()) {
            receiver.accept(document.get());
        }
    }

    private static void requireBareMarker(String file, int line, String rest) {
        if (rest.indexOf('\r') >= 0) {
            throw new YamlException(file, line, YamlProblems.CARRIAGE_RETURN);
        }
        if (!rest.isBlank() && !rest.strip().startsWith("#")) {
            throw new YamlException(
                    file, line, "only a comment may follow --- on its line. Move the rest down, or indent the line");
        }
    }
}
