package dev.roundtrip.controller.user;

/**
 * Whether a controller is serving a GitSync. Unless one is, the GitSync's status may be out of date.
 *
 * @param cause a clause such as "the controller stopped 2m ago", or the empty string while one is serving
 */
public record Liveness(State state, String cause) {
    public static final Liveness YES = new Liveness(State.SERVING, "");

    public enum State {
        SERVING,
        /** The controller of its shard runs and has not taken it yet. That lasts a moment, or until its last shard lets go. */
        PENDING,
        NOT_SERVING,
        /** The user may not read the heartbeat, or the controller keeps none. */
        UNKNOWN
    }

    /** Whether it is certain that no controller is serving it. */
    public boolean isAbsent() {
        return state == State.NOT_SERVING;
    }
}
