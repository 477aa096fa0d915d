package dev.roundtrip.writeback.queue;

import dev.roundtrip.writeback.format.FileNames;
import dev.roundtrip.writeback.format.FolderSettings;
import dev.roundtrip.writeback.model.ObjectRule;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a GitSync's commits may show, and to whom. It is saved with the queue, so it also applies after a restart.
 *
 * @param rules a digest of each rule in {@code state.exclude} and {@code state.redact}
 * @param allowPublic whether the commits may go to a repository that anyone can read
 */
public record PrivacySettings(Set<String> rules, boolean allowPublic) {
    public PrivacySettings {
        rules = Set.copyOf(rules);
    }

    public static PrivacySettings of(FolderSettings settings) {
        return new PrivacySettings(
                digests(settings.exclude(), settings.redactor().rules()), settings.allowPublic());
    }

    public static Set<String> digests(List<ObjectRule> exclude, List<ObjectRule> redact) {
        return Stream.concat(
                        exclude.stream().map(rule -> digest("exclude", rule)),
                        redact.stream().map(rule -> digest("redact", rule)))
                .collect(Collectors.toSet());
    }

    private static String digest(String list, ObjectRule rule) {
        return FileNames.hash(
                String.join("\0", list, rule.kind(), rule.name(), rule.place().toString()));
    }
}
