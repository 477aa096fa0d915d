package dev.roundtrip.writeback.model;

import dev.roundtrip.git.Author;
import dev.roundtrip.writeback.format.CommitMessage;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What brought a deploy about, and who had a part in it besides its author. */
public record DeployCredit(Kind kind, List<Author> coAuthors) {
    public static final int MOST_CO_AUTHORS = 50;

    public enum Kind {
        COMMIT,
        /** A change of the GitSync's spec, or of a ConfigMap or Secret that it names. */
        SPEC,
        /** A new version of a chart in a repository. */
        CHART,
        ROLLBACK,
        /** The same inputs gave another result, as when a chart looks something up. */
        RENDER;

        /** As the {@code Roundtrip-Deploy} trailer spells it. */
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public DeployCredit {
        coAuthors = coAuthors.stream().limit(MOST_CO_AUTHORS).toList();
    }

    public List<String> trailers() {
        return Stream.concat(
                        Stream.of(CommitMessage.DEPLOY_TRAILER + ": " + kind.word()),
                        coAuthors.stream()
                                .map(author -> "%s: %s <%s>"
                                        .formatted(
                                                CommitMessage.CO_AUTHOR_TRAILER,
                                                OneLine.of(author.name(), 200),
                                                OneLine.of(author.email(), 200))))
                .toList();
    }
}
