package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.manifest.YamlWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Saves an auth-provider's new tokens as kubectl does: in place, under kubectl's lock file, and losing comments. */
final class TokenWriter {
    private TokenWriter() {}

    /** Writes to the first file that has this user. A failure is only logged, since the tokens work all the same. */
    static void save(List<Path> files, String user, ObjectNode tokens) {
        for (Path file : files) {
            try {
                if (Files.isRegularFile(file) && configIn(read(file), user).isObject()) {
                    write(file, user, tokens);
                    return;
                }
            } catch (IOException | YamlException _) {
                String message = "The renewed id-token is not saved, so the next command may need a new login. Check"
                        + " that {} and its folder are writable, and that no {}.lock is left over.";
                LoggerFactory.getLogger(TokenWriter.class).warn(message, file, file);
                return;
            }
        }
    }

    private static void write(Path file, String user, ObjectNode tokens) throws IOException {
        Path lock = Files.createFile(Path.of(file + ".lock"));
        try {
            List<JsonNode> documents = read(file);
            if (configIn(documents, user) instanceof ObjectNode config) {
                config.setAll(tokens);
                Files.write(file, YamlWriter.writeAll(documents.stream()));
            }
        } finally {
            Files.deleteIfExists(lock);
        }
    }

    private static List<JsonNode> read(Path file) throws IOException {
        return YamlReader.values(file.toString(), Files.readAllBytes(file));
    }

    private static JsonNode configIn(List<JsonNode> documents, String user) {
        return documents.stream()
                .limit(1)
                .flatMap(document -> document.path("users").valueStream())
                .filter(item -> Json.text(item, "name").equals(user))
                .map(item -> item.path("user").path("auth-provider").path("config"))
                .findFirst()
                .orElse(Json.ABSENT);
    }
}
