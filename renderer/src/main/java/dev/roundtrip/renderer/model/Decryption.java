package dev.roundtrip.renderer.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;

/** The age keys that decrypt SOPS files. */
public record Decryption(List<String> ageKeys) {
    public static final Decryption NONE = new Decryption(List.of());

    /** Keeps only the lines that are private keys. That drops comments and the identities of age plugins. */
    public Decryption {
        ageKeys = ageKeys.stream()
                .flatMap(String::lines)
                .map(String::strip)
                .filter(line -> line.matches("AGE-SECRET-KEY-[A-Z0-9-]+"))
                .distinct()
                .sorted()
                .toList();
    }

    /** Reads the entries named {@code *.agekey} of a Secret's decoded data. */
    public static Decryption of(Map<String, byte[]> data) {
        return new Decryption(data.entrySet().stream()
                .filter(entry -> entry.getKey().endsWith(".agekey"))
                .map(entry -> new String(entry.getValue(), UTF_8))
                .toList());
    }

    public boolean hasKeys() {
        return !ageKeys.isEmpty();
    }

    @Override
    public String toString() {
        return "Decryption[%d keys]".formatted(ageKeys.size());
    }
}
