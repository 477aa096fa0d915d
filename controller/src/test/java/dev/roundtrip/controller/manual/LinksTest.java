package dev.roundtrip.controller.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Links to other sites must be well-formed HTTPS, and are not followed. */
class LinksTest {
    /** Inline links and images, definitions of references, and HTML's attributes. */
    private static final Pattern TARGET =
            Pattern.compile("(?m)(?:]\\(|^\\[[^]]+]: +|\\b(?:href|src|srcset)=\")([^\\s)\"]+)");

    private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.+)$");

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        assertThat(Page.all().stream().flatMap(page -> broken(page).map(link -> page + ": " + link)))
                .isEmpty();
    }

    @Test
    void theIndexLeadsToEveryPage() throws IOException {
        Page index = Page.named("README.md");
        List<Path> listed = links(index).map(link -> target(index, link)).toList();
        assertThat(Page.all())
                .filteredOn(page -> page.file().startsWith(index.file().getParent()) && !page.equals(index))
                .isNotEmpty()
                .allSatisfy(page -> assertThat(listed).contains(page.file()));
    }

    @Test
    void tellsBrokenLinksFromSoundOnes(@TempDir Path folder) throws IOException {
        Page page = new Page(Files.writeString(folder.resolve("a.md"), """
                # `spec.kustomize`: What's new
                ## Twice
                ## Twice
                [a](#speckustomize-whats-new) [b](a.md#twice-1) [c](https://example.org) `[d](code.md)`
                [`e`](gone.md) ![f](a.md#twice-2) <img src="gone.png"> [g](http://example.org) [h](#comment)
                ```sh
                # comment
                ```
                """));
        assertThat(broken(page))
                .containsExactly("gone.md", "a.md#twice-2", "gone.png", "http://example.org", "#comment");
    }

    private static Stream<URI> links(Page page) {
        return TARGET.matcher(page.withoutCode()).results().map(match -> URI.create(match.group(1)));
    }

    private static Stream<String> broken(Page page) {
        return links(page).filter(link -> !isSound(page, link)).map(URI::toString);
    }

    private static boolean isSound(Page page, URI link) {
        if (link.isAbsolute()) {
            return link.getScheme().equals("https") && link.getHost() != null;
        }
        Path target = target(page, link);
        return Files.exists(target)
                && (link.getFragment() == null || anchors(new Page(target)).contains(link.getFragment()));
    }

    private static Path target(Page page, URI link) {
        return link.getPath().isEmpty()
                ? page.file()
                : page.file().resolveSibling(link.getPath()).normalize();
    }

    /** As GitHub makes them. */
    private static Set<String> anchors(Page page) {
        Set<String> anchors = new HashSet<>();
        HEADING.matcher(page.withoutBlocks()).results().forEach(heading -> {
            String plain = heading.group(1)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                    .replace(' ', '-');
            String anchor = plain;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = plain + "-" + repeat;
            }
        });
        return anchors;
    }
}
