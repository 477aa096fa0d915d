package dev.roundtrip.writeback.redact;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.writeback.origin.GeneratedNames;
import dev.roundtrip.writeback.origin.Place;
import dev.roundtrip.writeback.origin.SecretKnowledge;
import dev.roundtrip.writeback.origin.ValueLine;
import dev.roundtrip.writeback.secret.Identifiers;
import dev.roundtrip.writeback.secret.Rarity;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Supports a diff by someone who may not read the checkpoint, and so knows only the new render's secrets. It assumes
 * that a live value is secret if a secret replaces it.
 */
public final class RunningValues {
    private final Redactor redactor;
    private final SecretKnowledge knowledge;

    public RunningValues(Redactor redactor) {
        this.redactor = redactor;
        this.knowledge = redactor.knowledge();
    }

    /** Learns each running value that a secret replaces, so that it is masked in other objects too. */
    public void learnReplaced(Manifest live, Manifest desired) {
        Set<String> secret = secretSlots(desired, desired);
        List<String> old = new ArrayList<>();
        for (ValueLine line : going(live, desired)) {
            if (secret.contains(slot(line)) && line.place().zone() != Place.Zone.NAME) {
                old.add(value(line));
            }
        }
        knowledge.learn(old);
    }

    /** Masks each live value that a secret replaces. With {@code removedToo}, it also masks removed values. */
    public void hide(Manifest live, Manifest planned, Manifest desired, boolean removedToo) {
        List<ValueLine> going = going(live, planned);
        if (going.isEmpty()) {
            return;
        }
        Set<String> secret = secretSlots(planned, desired);
        Set<String> coming = new HashSet<>();
        going(planned, live).forEach(line -> coming.add(slot(line)));
        for (ValueLine line : going) {
            if (secret.contains(slot(line)) || (removedToo && !coming.contains(slot(line)) && mayBeSecret(line))) {
                knowledge.suspect(live.key(), line.place(), value(line));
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
    private static List<ValueLine> going(Manifest one, Manifest other) {
        DeclaredLines staying = DeclaredLines.in(other.tree());
        List<ValueLine> going = new ArrayList<>();
        ValueLine.eachIn(one.tree(), line -> {
            if (!staying.has(line.place().name(), line.text())) {
                going.add(line);
            }
        });
        return going;
    }

    private Set<String> secretSlots(Manifest manifest, Manifest desired) {
        DeclaredLines shown =
                DeclaredLines.in(redactor.manifest(manifest, desired).tree());
        Set<String> slots = new HashSet<>();
        ValueLine.eachIn(manifest.tree(), line -> {
            if (!shown.has(line.place().name(), line.text())) {
                slots.add(slot(line));
            }
        });
        return slots;
    }

    private static String slot(ValueLine line) {
        return line.place().name() + " " + ValueLine.setting(line.text());
    }

    private static String value(ValueLine line) {
        return line.text().substring(ValueLine.setting(line.text()).length()).strip();
    }
}
