package dev.roundtrip.controller.cli.terminal;

import java.util.Map;

/** Whether colour and a progress line may be used. A file or a pipe gets neither. */
public record TerminalFeatures(boolean colourOut, boolean colourErr, boolean progress) {
    public static final TerminalFeatures PLAIN = new TerminalFeatures(false, false, false);

    /**
     * @param terminals the descriptor numbers of the streams that are terminals, as the launcher script reports them
     */
    public static TerminalFeatures of(String terminals, Map<String, String> environment) {
        if (environment.getOrDefault("TERM", "dumb").equals("dumb")) {
            return PLAIN;
        }
        boolean colour = environment.getOrDefault("NO_COLOR", "").isEmpty();
        boolean err = terminals.contains("2");
        return new TerminalFeatures(colour && terminals.contains("1"), colour && err, err);
    }
}
