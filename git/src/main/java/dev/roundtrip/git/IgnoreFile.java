package dev.roundtrip.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Optional;
import org.eclipse.jgit.ignore.IgnoreNode;

/** The rules of one file in gitignore's syntax. */
public final class IgnoreFile {
    private final IgnoreNode rules = new IgnoreNode();

    public IgnoreFile(String path, String text) throws IOException {
        rules.parse(path, new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    /**
     * The verdict of the last rule that matches, or empty if none does.
     *
     * @param path relative to the file's folder
     */
    public Optional<Boolean> ignores(String path, boolean isFolder) {
        return Optional.ofNullable(rules.checkIgnored(path, isFolder));
    }
}
