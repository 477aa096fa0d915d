package dev.roundtrip.renderer.manifest;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * Reads YAML and JSON as kubectl does, except that a file of which kubectl would silently lose or garble a part is an
 * error. Every method throws {@link YamlException}, in which {@code file} names the input.
 */
public final class YamlReader {
    /** @param line where the value starts, counted from 1 */
    public record Document(JsonNode value, int line) {}

    private YamlReader() {}

    /** The documents that are not empty, in order. */
    public static List<Document> documents(String file, byte[] bytes) {
        String text = decode(file, bytes);
        List<Document> documents = new ArrayList<>();
        JsonStream json = new JsonStream(file, text);
        int yamlStart = json.readInto(documents);
        try {
            if (yamlStart < text.length()) {
                split(file, text.substring(yamlStart).replace("\r\n", "\n"), lineAt(text, yamlStart), documents);
            }
        } catch (YamlException e) {
            throw json.choose(e);
        }
        return documents;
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
        int mark = bytes.length < 2 ? 0 : (bytes[0] & 0xff) << 8 | (bytes[1] & 0xff);
        Charset charset = mark == 0xfffe || mark == 0xfeff ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
        CharBuffer text = CharBuffer.allocate(bytes.length);
        boolean broken =
                charset.newDecoder().decode(ByteBuffer.wrap(bytes), text, true).isError();
        text.flip();
        if (broken) {
            throw new YamlException(
                    file, lineAt(text, text.length()), "the text is not valid " + charset + ". Save the file as UTF-8");
        }
        return text.position(text.hasRemaining() && text.get(0) == '\uFEFF' ? 1 : 0)
                .toString();
    }

    /** kubectl cuts at every line that starts with three dashes, before any YAML is parsed. */
    private static void split(String file, String lines, int firstLine, List<Document> documents) {
        String text = lines.endsWith("\n") ? lines : lines + "\n";
        Expansion expansion = new Expansion();
        int start = 0;
        int startLine = firstLine;
        for (int at = 0, line = firstLine; at < text.length(); line++) {
            int next = text.indexOf('\n', at) + 1;
            if (text.startsWith("---", at)) {
                requireBareMarker(file, line, text.substring(at + 3, next));
                new YamlDocument(file, text.substring(start, at), startLine, expansion)
                        .read()
                        .ifPresent(documents::add);
                start = next;
                startLine = line + 1;
            }
            at = next;
        }
        new YamlDocument(file, text.substring(start), startLine, expansion)
                .read()
                .ifPresent(documents::add);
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
