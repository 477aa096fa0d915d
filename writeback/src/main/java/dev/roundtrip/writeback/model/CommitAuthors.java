package dev.roundtrip.writeback.model;

import dev.roundtrip.git.Author;

/**
 * Whom a folder's commits name. A host's push rules may admit only some email addresses, for authors and committers alike.
 *
 * @param authorEmail as in {@code FolderSettings}
 */
public record CommitAuthors(Author committer, String authorEmail) {
    public Author of(Author author) {
        return authorEmail.isEmpty()
                ? author
                : new Author(author.name(), authorEmail.replace("{name}", localPart(author.name())));
    }

    /** A name in the characters that any address may have before its {@code @}. */
    static String localPart(String name) {
        return name.replaceAll("[^A-Za-z0-9_-]", "-");
    }
}
