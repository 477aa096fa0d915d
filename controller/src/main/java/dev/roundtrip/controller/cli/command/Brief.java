package dev.roundtrip.controller.cli.command;

import java.time.Duration;

/** Short forms for tables and messages. */
final class Brief {
    private Brief() {}

    /** In the largest unit of which there are at least two. */
    static String age(Duration age) {
        if (age.toDays() >= 2) {
            return age.toDays() + "d";
        }
        if (age.toHours() >= 2) {
            return age.toHours() + "h";
        }
        return age.toMinutes() >= 2 ? age.toMinutes() + "m" : Math.max(0, age.toSeconds()) + "s";
    }
}
