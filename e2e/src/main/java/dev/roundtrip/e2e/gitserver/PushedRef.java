package dev.roundtrip.e2e.gitserver;

/** A ref that a push moved, by its full name. A hash of zeros stands for a ref that does not exist. */
public record PushedRef(String ref, String before, String after) {}
