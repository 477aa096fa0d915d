package dev.roundtrip.controller.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.user.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Files that the build puts in the jar. */
public final class BundledFiles {
    public static final String CRD = "/META-INF/fabric8/gitsyncs.roundtrip.dev-v1.yml";

    private BundledFiles() {}

    /** @param name relative to the package of {@code owner}, unless it starts with a slash */
    public static String read(Class<?> owner, String name) {
        try (InputStream in = owner.getResourceAsStream(name)) {
            if (in == null) {
                throw new Failure("this build of Roundtrip lacks " + name + ". Build it again with deploy/build");
            }
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
