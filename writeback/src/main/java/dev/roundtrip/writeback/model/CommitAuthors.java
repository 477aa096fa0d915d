package dev.roundtrip.writeback.model;

import dev.roundtrip.git.Author;
import java.util.List;
import java.util.stream.Stream;

/**
 * Turns actors into Git authors and trailers.
 *
 * @param authorEmail replaces every author's address, for hosts whose push rules allow only some addresses. In it,
 *     <code>{name}</code> stands for the author's name. If it is empty, authors keep their own addresses
 */
public record CommitAuthors(Author committer, String authorEmail) {
    public static final String DEPLOY_TRAILER = "Roundtrip-Deploy";
    public static final String CO_AUTHOR_TRAILER = "Co-authored-by";

    /** A field manager gets an address under {@code .invalid}, so that no Git host mistakes it for a user. */
    public static Author gitAuthor(Actor actor) {
        return switch (actor) {
            case Actor.FieldManager(String name) -> new Author(name, localPart(name) + "@roundtrip.invalid");
            case Actor.CommitAuthor(Author author) -> author;
        };
    }

    public static List<String> trailers(DeployCredit credit) {
        Stream<String> coAuthors = credit.coAuthors().stream()
                .map(CommitAuthors::gitAuthor)
                .map(author -> "%s: %s <%s>"
                        .formatted(CO_AUTHOR_TRAILER, OneLine.of(author.name(), 200), OneLine.of(author.email(), 200)));
        return Stream.concat(Stream.of(DEPLOY_TRAILER + ": " + credit.kind().word()), coAuthors)
                .toList();
    }

    /** Applies {@link #authorEmail}. */
    public Author of(Author author) {
        return authorEmail.isEmpty()
                ? author
                : new Author(author.name(), authorEmail.replace("{name}", localPart(author.name())));
    }

    private static String localPart(String name) {
        return name.replaceAll("[^A-Za-z0-9_-]", "-");
    }
}
