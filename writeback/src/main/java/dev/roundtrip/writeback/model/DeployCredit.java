package dev.roundtrip.writeback.model;

import java.util.List;
import java.util.Locale;

/** What brought a deploy about, and who had a part in it besides its author. */
public record DeployCredit(Kind kind, List<Actor> coAuthors) {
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
}
