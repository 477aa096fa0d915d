package dev.roundtrip.controller.health;

import java.util.Locale;

/**
 * How an object is doing, by the conventions of kstatus, except that a Job must finish and a failed Pod has failed.
 *
 * @param message the cause in the object's own words where it gives any, without its name; empty when there is nothing to say
 */
public record Health(State state, String message) {
    /** From best to worst. Each prints as the state branch spells it. */
    public enum State {
        HEALTHY,
        PROGRESSING,
        DEGRADED;

        @Override
        public String toString() {
            return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
        }
    }

    static final Health HEALTHY = new Health(State.HEALTHY, "");

    static Health progressing(String message) {
        return new Health(State.PROGRESSING, message);
    }

    static Health degraded(String message) {
        return new Health(State.DEGRADED, message);
    }
}
