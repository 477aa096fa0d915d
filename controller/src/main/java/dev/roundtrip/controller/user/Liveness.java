package dev.roundtrip.controller.user;

/**
 * Whether a controller is serving a GitSync. If none is, the GitSync's status may be out of date.
 *
 * @param cause a clause such as "the controller stopped 2m ago", or the empty string while one is serving
 */
public record Liveness(State state, String cause) {
    public static final Liveness YES = new Liveness(State.SERVING, "");

    public enum State {
        SERVING,
        /**
         * The shard's controller runs but has not started the GitSync yet, perhaps because another shard still has it.
         */
        PENDING,
        NOT_SERVING,
        /** The user may not read the heartbeat, or the controller writes none. */
        UNKNOWN
    }

    /** Whether it is certain that no controller is serving it. */
    public boolean isAbsent() {
        return state == State.NOT_SERVING;
    }
}
