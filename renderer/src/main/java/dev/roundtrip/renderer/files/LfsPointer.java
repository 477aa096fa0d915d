package dev.roundtrip.renderer.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The placeholder that Git holds for a file in Git LFS.
 *
 * @param traces texts that show that the pointer was copied into a manifest, plainly or in base64
 */
public record LfsPointer(String file, List<String> traces) {
    private static final int LONGEST = 1024;
    private static final Pattern FORM = Pattern.compile(
            "version https://(?:git-lfs|hawser)\\.github\\.com/spec/(?:.*?\\n(oid sha256:\\p{XDigit}++))?",
            Pattern.DOTALL);

    public static Optional<LfsPointer> in(String file, byte[] content) {
        if (content.length > LONGEST) {
            return Optional.empty();
        }
        Matcher form = FORM.matcher(new String(content, ISO_8859_1));
        return form.lookingAt()
                ? Optional.of(new LfsPointer(
                        file,
                        List.of(
                                Objects.requireNonNullElse(form.group(1), form.group()),
                                Base64.getEncoder().encodeToString(content))))
                : Optional.empty();
    }

    /** Throws if {@code content} is a pointer. */
    public static void refuse(String file, byte[] content) throws RenderException {
        Optional<LfsPointer> pointer = in(file, content);
        if (pointer.isPresent()) {
            throw pointer.get().failure();
        }
    }

    public RenderException failure() {
        return new RenderException(
                file + ":1: this is a Git LFS pointer, whose content is not fetched."
                        + " Commit the file itself. If the app does not need it, remove what names it, or list it in .sourceignore");
    }

    public boolean isIn(RenderedObject object) {
        return traces.stream().anyMatch(object.manifest()::mentions);
    }
}
