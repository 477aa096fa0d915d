package dev.roundtrip.git;

/** Selects a commit of a repository. A malformed ref resolves to {@link Resolution.Failed}. */
public sealed interface Ref {
    record DefaultBranch() implements Ref {}

    record Branch(String name) implements Ref {}

    record Tag(String name) implements Ref {}

    /** The highest tag in a range, written as for Flux and Helm: {@code 1.x}, {@code ^1.2}, {@code >=1.0.0-0, <2}. */
    record Semver(String range) implements Ref {}

    /** A full hash, or an abbreviation of a branch's tip or of a commit that the default branch or a tag contains. */
    record Commit(String hash) implements Ref {}
}
