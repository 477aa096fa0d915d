package dev.roundtrip.e2e.gitserver;

/** What someone may do with a hosted repository, from least to most. */
public enum Access {
    NONE,
    READ_ONLY,
    READ_WRITE
}
