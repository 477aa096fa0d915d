package dev.roundtrip.git.remote;

/** Whether a repository can be read without logging in. */
public sealed interface Visibility {
    /** @param url the address at which anyone can read it */
    record Public(String url) implements Visibility {}

    record Private() implements Visibility {}

    /** @param cause why the probe got no clear answer, in whole sentences */
    record Unknown(String cause) implements Visibility {}
}
