package dev.roundtrip.writeback.redact;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.writeback.origin.GeneratedNames;
import dev.roundtrip.writeback.origin.Place;
import dev.roundtrip.writeback.origin.ValueLine;
import dev.roundtrip.writeback.secret.Identifiers;
import dev.roundtrip.writeback.secret.Rarity;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Supports a diff by someone who may not read the checkpoint, and so knows only the new render's secrets. It assumes
 * that a live value is secret if a secret replaces it.
 */
public record RunningValues(Redactor redactor) {
    /** Learns each running value that a secret replaces, so that it is masked in other objects too. */
    public void learnReplaced(Manifest live, Manifest desired) {
        Set<String> secret = secretSlots(desired, desired);
        List<String> old = new ArrayList<>();
        for (ValueLine line : linesOnlyIn(live, desired)) {
            if (secret.contains(slot(line)) && line.place().zone() != Place.Zone.NAME) {
                old.add(value(line));
            }
        }
        redactor.knowledge().learn(old);
    }

    /** Masks each live value that a secret replaces. With {@code removedToo}, it also masks removed values. */
    public void hide(Manifest live, Manifest planned, Manifest desired, boolean removedToo) {
        List<ValueLine> removed = linesOnlyIn(live, planned);
        if (removed.isEmpty()) {
            return;
        }
        Set<String> secret = secretSlots(planned, desired);
        Set<String> added = new HashSet<>();
        linesOnlyIn(planned, live).forEach(line -> added.add(slot(line)));
        for (ValueLine line : removed) {
            if (secret.contains(slot(line)) || (removedToo && !added.contains(slot(line)) && mayBeSecret(line))) {
                redactor.knowledge().suspect(live.key(), line.place(), value(line));
            }
        }
    }

    private static boolean mayBeSecret(ValueLine line) {
        Place place = line.place();
        boolean structural = place.zone() == Place.Zone.NAME || place.zone() == Place.Zone.SCHEMA || place.isKey();
        return structural
                ? GeneratedNames.isOne(line.text())
                : !Identifiers.isField(place.name()) && Rarity.of(value(line)) != Rarity.ORDINARY;
    }

    /** The lines of {@code one} that {@code other} does not have in the same place. */
    private static List<ValueLine> linesOnlyIn(Manifest one, Manifest other) {
        DeclaredLines shared = DeclaredLines.in(other.tree());
        List<ValueLine> lines = new ArrayList<>();
        ValueLine.eachIn(one.tree(), line -> {
            if (!shared.has(line.place().name(), line.text())) {
                lines.add(line);
            }
        });
        return lines;
    }

    private Set<String> secretSlots(Manifest manifest, Manifest desired) {
        Manifest shown = Manifest.of(redactor.manifest(manifest, desired).tree());
        return linesOnlyIn(manifest, shown).stream().map(RunningValues::slot).collect(Collectors.toSet());
    }

    private static String slot(ValueLine line) {
        return line.place().name() + " " + ValueLine.setting(line.text());
    }

    private static String value(ValueLine line) {
        return line.text().substring(ValueLine.setting(line.text()).length()).strip();
    }
}
