package dev.roundtrip.controller.cluster;

/** Roundtrip's own reason for not doing something. The code that catches it knows which object it is about. */
public final class Refusal extends RuntimeException {
    public Refusal(String message) {
        super(message);
    }
}
