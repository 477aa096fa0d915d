package dev.roundtrip.renderer.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The real kubectl's reading of a file. */
final class Kubectl {
    private Kubectl() {}

    static List<JsonNode> read(byte[] yaml) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        "kubectl", "patch", "--local", "-f", "-", "--type", "merge", "-p", "{}", "-o", "json")
                .redirectErrorStream(true)
                .start();
        Thread.ofPlatform().start(() -> {
            try (OutputStream in = process.getOutputStream()) {
                in.write(yaml);
            } catch (IOException e) {
                process.destroy();
            }
        });
        byte[] output = process.getInputStream().readAllBytes();
        String text = new String(output, UTF_8);
        assertThat(process.waitFor())
                .as(text.substring(Math.max(0, text.length() - 500)))
                .isZero();
        return Json.MAPPER
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(output)
                .readAll();
    }
}
