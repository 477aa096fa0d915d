package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.JsonKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Detects operators that fight over a field of one object. An overwrite is a write that takes the field from another
 * manager, or that flips it back to a recent value yet again.
 */
public final class WriteHistory {
    /** This many overwrites count as a fight. */
    private static final int OVERWRITES = 4;

    /** Overwrites that are further apart do not add up to a fight. */
    private static final Duration LONGEST_GAP = Duration.ofMinutes(1);

    /** An autoscaler normally goes up and down, so one manager's flips count only if they are this quick. */
    private static final Duration LONGEST_FLAP = Duration.ofSeconds(2);

    /** This many quick flips are ordinary work. Each further one counts as an overwrite. */
    private static final int HARMLESS_FLAPS = 8;

    private static final Duration SHORTEST_QUIET_TIME = Duration.ofSeconds(5);

    /** How many values and overwrites of a field are remembered. */
    private static final int REMEMBERED = 8;

    /** Both lists are sorted, so that the message about an ongoing fight does not change. */
    public record Fight(List<String> managers, List<FieldPath> fields) {}

    private final Map<FieldPath, Field> fields = new HashMap<>();

    public void add(List<AttributedChange> changes, Instant now) {
        for (AttributedChange change : changes) {
            fields.computeIfAbsent(change.change().path(), _ -> new Field()).add(change, now);
        }
    }

    /** Forgets the fights that have ended, and the writes that are too old to be part of one. */
    public void expire(Instant now) {
        fields.values().removeIf(field -> !now.isBefore(field.expiry()));
    }

    public boolean isEmpty() {
        return fields.isEmpty();
    }

    public boolean isContested(FieldPath path) {
        Field field = fields.get(path);
        return field != null && field.isContested();
    }

    public Optional<Fight> fight() {
        Set<String> managers = new TreeSet<>();
        List<FieldPath> contested = new ArrayList<>();
        fields.forEach((path, field) -> {
            if (field.isContested()) {
                contested.add(path);
                field.overwrites.forEach(overwrite -> managers.addAll(List.of(overwrite.from(), overwrite.to())));
            }
        });
        return contested.isEmpty()
                ? Optional.empty()
                : Optional.of(new Fight(
                        List.copyOf(managers), contested.stream().sorted().toList()));
    }

    private record Overwrite(String from, String to, Instant time) {}

    private static final class Field {
        final Deque<Overwrite> overwrites = new ArrayDeque<>(1);

        /** Hashes of the recent values, which may be large. */
        private final Deque<Integer> values = new ArrayDeque<>(1);

        /** The last writer whose name is known, or the empty string. */
        private String manager = "";

        private int flaps;
        private Instant written = Instant.MIN;

        void add(AttributedChange change, Instant now) {
            int value = new JsonKey(change.change().after()).hashCode();
            String author = change.author();
            // A removal has no author, and may have been made by the manager that set the field.
            boolean named = !author.equals(FieldManagers.UNKNOWN);
            boolean recurs = values.contains(value);
            flaps = now.isBefore(written.plus(LONGEST_FLAP)) ? flaps + (recurs ? 1 : 0) : 0;
            if ((recurs && flaps > HARMLESS_FLAPS) || (named && !manager.isEmpty() && !manager.equals(author))) {
                if (!overwrites.isEmpty()
                        && !now.isBefore(overwrites.getLast().time().plus(LONGEST_GAP))) {
                    overwrites.clear();
                }
                remember(overwrites, new Overwrite(manager.isEmpty() ? author : manager, author, now));
            }
            remember(values, value);
            manager = named ? author : manager;
            written = now;
        }

        boolean isContested() {
            return overwrites.size() >= OVERWRITES;
        }

        /** A fight ends after three times its longest pause, so that a slow one is not reported again and again. */
        Instant expiry() {
            if (!isContested()) {
                return written.plus(LONGEST_GAP);
            }
            Duration quiet = SHORTEST_QUIET_TIME;
            Instant previous = overwrites.getFirst().time();
            for (Overwrite overwrite : overwrites) {
                quiet = Collections.max(List.of(
                        quiet, Duration.between(previous, overwrite.time()).multipliedBy(3)));
                previous = overwrite.time();
            }
            return previous.plus(quiet);
        }

        private static <T> void remember(Deque<T> recent, T latest) {
            recent.add(latest);
            if (recent.size() > REMEMBERED) {
                recent.removeFirst();
            }
        }
    }
}
