package dev.roundtrip.controller.http;

/** What {@code /readyz} answers, and why. */
public record Readiness(boolean ready, String text) {
    public static final Readiness OK = new Readiness(true, "ok");

    public static Readiness not(String why) {
        return new Readiness(false, "not ready: " + why);
    }

    TextResponse response() {
        return new TextResponse(ready ? 200 : 503, text);
    }
}
