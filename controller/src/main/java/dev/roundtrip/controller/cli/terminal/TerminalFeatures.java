package dev.roundtrip.controller.cli.terminal;

import java.util.Map;

/** What may be shown beyond plain lines. A file or a pipe gets none of it. */
public record TerminalFeatures(boolean colourOut, boolean colourErr, boolean progress) {
    public static final TerminalFeatures PLAIN = new TerminalFeatures(false, false, false);

    /** @param terminals the numbers of the streams that are terminals, which the launcher finds out and Java cannot */
    public static TerminalFeatures of(String terminals, Map<String, String> environment) {
        if (environment.getOrDefault("TERM", "dumb").equals("dumb")) {
            return PLAIN;
        }
        boolean colour = environment.getOrDefault("NO_COLOR", "").isEmpty();
        boolean err = terminals.contains("2");
        return new TerminalFeatures(colour && terminals.contains("1"), colour && err, err);
    }
}
