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
 * The recent writes of operators to one object, from which a fight is told: managers that take one field from each other
 * again and again, or one manager that keeps returning a field to a value that it had. Each such write is a turn.
 */
public final class WriteHistory {
    /** So many turns make a fight. */
    private static final int OVERWRITES = 4;

    /** Turns that are further apart are no fight. */
    private static final Duration LONGEST_GAP = Duration.ofMinutes(1);

    /** A busy operator or an autoscaler may well go up and down, so one manager alone must be much quicker. */
    private static final Duration LONGEST_FLAP = Duration.ofSeconds(2);

    /** So many quick returns to a recent value are ordinary work. Each further one is a turn. */
    private static final int HARMLESS_FLAPS = 8;

    private static final Duration SHORTEST_QUIET_TIME = Duration.ofSeconds(5);

    /** How many values and turns of a field are remembered. */
    private static final int REMEMBERED = 8;

    /** Both lists are sorted, so that a fight that goes on is described in the same words. */
    public record Fight(List<String> managers, List<FieldPath> fields) {}

    private final Map<FieldPath, Field> fields = new HashMap<>();

    /** Takes account of an operator's changes. */
    public void add(List<AttributedChange> findings, Instant now) {
        for (AttributedChange finding : findings) {
            fields.computeIfAbsent(finding.change().path(), _ -> new Field()).add(finding, now);
        }
    }

    /** Forgets the fights that have calmed down, and the writes that are too old to begin one. */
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
        List<FieldPath> fought = new ArrayList<>();
        fields.forEach((path, field) -> {
            if (field.isContested()) {
                fought.add(path);
                field.overwrites.forEach(turn -> managers.addAll(List.of(turn.from(), turn.to())));
            }
        });
        return fought.isEmpty()
                ? Optional.empty()
                : Optional.of(new Fight(
                        List.copyOf(managers), fought.stream().sorted().toList()));
    }

    private record Overwrite(String from, String to, Instant time) {}

    private static final class Field {
        final Deque<Overwrite> overwrites = new ArrayDeque<>(1);

        /** Only their hashes, since values may be large. */
        private final Deque<Integer> values = new ArrayDeque<>(1);

        /** The last writer whose name is known, or the empty string. */
        private String manager = "";

        private int flaps;
        private Instant written = Instant.MIN;

        void add(AttributedChange finding, Instant now) {
            int value = new JsonKey(finding.change().after()).hashCode();
            String author = finding.author();
            // A removal has no author, and may well be the work of whoever set the field.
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

        /** A fight is over after three times its longest pause, so that a slow one is not reported again and again. */
        Instant expiry() {
            if (!isContested()) {
                return written.plus(LONGEST_GAP);
            }
            Duration calm = SHORTEST_QUIET_TIME;
            Instant previous = overwrites.getFirst().time();
            for (Overwrite turn : overwrites) {
                calm = Collections.max(
                        List.of(calm, Duration.between(previous, turn.time()).multipliedBy(3)));
                previous = turn.time();
            }
            return previous.plus(calm);
        }

        private static <T> void remember(Deque<T> recent, T latest) {
            recent.add(latest);
            if (recent.size() > REMEMBERED) {
                recent.removeFirst();
            }
        }
    }
}
