package dev.roundtrip.writeback.model;

import dev.roundtrip.git.Author;

/** Who made a change. {@link CommitAuthors} decides how each case appears in Git. */
public sealed interface Actor {
    /** The author of undos, status commits and resyncs. */
    Actor ROUNDTRIP = new FieldManager("roundtrip");

    Actor UNKNOWN = new FieldManager("unknown");

    /** The name that status and Events show. */
    String name();

    /** A client of the API server, under the name that it gave itself. The name is cleaned up to fit on one line. */
    record FieldManager(String name) implements Actor {
        public FieldManager {
            name = OneLine.of(name.replaceAll("[<>]", " "), 128).strip();
            name = name.isEmpty() ? "unknown" : name;
        }
    }

    /** The author of a source commit. */
    record CommitAuthor(Author author) implements Actor {
        @Override
        public String name() {
            return author.name();
        }
    }

    /** The actor behind a Git author: the reverse of {@link CommitAuthors#gitAuthor}. */
    static Actor of(Author author) {
        Actor manager = new FieldManager(author.name());
        return CommitAuthors.gitAuthor(manager).equals(author) ? manager : new CommitAuthor(author);
    }
}
