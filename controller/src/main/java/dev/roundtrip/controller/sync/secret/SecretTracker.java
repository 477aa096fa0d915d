package dev.roundtrip.controller.sync.secret;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.checkpoint.SyncCheckpoint;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.redaction.ObjectSecrets;
import dev.roundtrip.controller.redaction.ProvenanceTracer;
import dev.roundtrip.controller.redaction.RedactorSetup;
import dev.roundtrip.controller.redaction.SecretData;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.origin.Provenance;
import dev.roundtrip.writeback.origin.SecretKnowledge;
import dev.roundtrip.writeback.secret.KnownSecrets;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a GitSync's redactor taught, and has the checkpoint keep what could not be learned again after a restart. */
public final class SecretTracker {
    /** How long a checkpoint with no provenance waits for a render before it is recorded on assumptions. */
    private static final Duration FIRST_TRACE = Duration.ofSeconds(30);

    /** Once the checkpoint's list of values has grown by so many, or by so many characters, it is weeded. */
    private static final int GROWTH = 500;

    private static final int GROWTH_IN_CHARACTERS = 256 << 10;

    /** The newest old values stay although no object holds them, since an operator may be about to quote one. */
    private static final int RECENT = 50;

    private static final int LONGEST_RECENT = 4096;

    private record Managed(List<Manifest> versions, Set<String> values) {}

    public final SecretKnowledge knowledge;

    private final App app;
    private final KnownSecrets known;
    private final Mailbox.Timer weeding;
    private final Map<ObjectKey, Managed> managed = new HashMap<>();
    private final SequencedSet<String> recent = new LinkedHashSet<>();
    private Set<String> named = Set.of();
    private @Nullable Set<String> rendered;
    private Provenance provenance = Provenance.UNTRACED;
    private @Nullable Runnable afterTrace;
    private int growth;
    private long growthInCharacters;

    public SecretTracker(App app) {
        this.app = app;
        this.known = app.services.secretsOf(app.sync());
        this.knowledge = new SecretKnowledge(known);
        this.weeding = app.mailbox.timer(this::weed);
    }

    /** @param whenTraced runs when {@link #awaitsTrace} ends, if it holds at all */
    public void restore(List<ObjectCheckpoint> objects, Runnable whenTraced) {
        SyncCheckpoint head = app.recorder.head();
        provenance = RedactorSetup.assumedProvenance(app.redactor(), app.sync().spec(), head, objects);
        known.learn(head.secrets());
        grown(head.secrets());
        configure();
        if (!provenance.traced() && !objects.isEmpty()) {
            afterTrace = whenTraced;
            app.mailbox.timer(this::stopWaiting).set(FIRST_TRACE);
        }
    }

    /** Whether recording now would mask what the first render will show to be spelled out, only to unmask it then. */
    public boolean awaitsTrace() {
        return afterTrace != null && !app.sync().deleting();
    }

    /** A render has been traced, or none can be had for now. */
    public void stopWaiting() {
        Runnable waiting = afterTrace;
        afterTrace = null;
        if (waiting != null) {
            waiting.run();
        }
    }

    /** The spec or the checkpoint's release may have changed. */
    public void configure() {
        app.recorder.head().release().ifPresent(_ -> knowledge.noteChart());
        RedactorSetup.useProvenance(knowledge, app.sync().spec(), provenance);
    }

    public Provenance provenance() {
        return provenance;
    }

    void use(Provenance next) {
        provenance = next;
        app.recorder.set(app.recorder.head().with(next));
        configure();
    }

    /** @param secrets all that the newest render has to hide */
    public void traced(Provenance next, Set<String> secrets) {
        rendered = secrets;
        learn(secrets);
        use(next);
        weeding.setIfIdle(Duration.ZERO);
    }

    /** An object is being taken over from another GitSync. */
    public void receive(ObjectSecrets secrets) {
        learn(secrets.values());
        use(secrets.addedTo(provenance, app.sync().spec()));
    }

    /** Takes in the Secrets that the spec names. */
    public void learnNamed(Specs.Lookup lookup) {
        GitSync sync = app.sync();
        named = SecretData.of(Specs.references(sync).stream()
                .filter(ObjectKey::isSecret)
                .flatMap(key -> lookup.apply(key).orElse(Map.of()).values().stream())
                .toList());
        learn(named);
    }

    public void learn(Set<String> secrets) {
        SyncCheckpoint head = app.recorder.head();
        List<String> news = secrets.stream()
                .filter(value -> !head.secrets().contains(value))
                .toList();
        if (!news.isEmpty()) {
            known.learn(news);
            Set<String> all = new HashSet<>(head.secrets());
            all.addAll(news);
            app.recorder.set(head.withSecrets(all));
            grown(news);
        }
    }

    /** An object may have changed. A Secret's present values are in the checkpoint with it, so only old ones are added. */
    public void consider(ManagedObject object) {
        if (object.isRemembered()) {
            knowledge.noteObject(object.key);
        }
        if (!object.key.isSecret()) {
            return;
        }
        List<Manifest> versions = app.inventory.holds(object) ? versionsOf(object) : List.of();
        Managed before = managed.getOrDefault(object.key, new Managed(List.of(), Set.of()));
        if (versions.equals(before.versions())) {
            return;
        }
        Set<String> values = new HashSet<>();
        versions.forEach(version -> values.addAll(SecretData.of(version)));
        known.learn(values);
        managed.compute(object.key, (_, _) -> versions.isEmpty() ? null : new Managed(versions, values));
        Set<String> old = new HashSet<>(before.values());
        old.removeAll(values);
        learn(old);
    }

    /** What is remembered of each object, for the tracer. */
    public Map<ObjectKey, ProvenanceTracer.Versions> held() {
        Map<ObjectKey, ProvenanceTracer.Versions> held = new HashMap<>();
        for (ManagedObject object : app.inventory.all()) {
            if (object.isRemembered()) {
                ProvenanceTracer.Versions remembered = RedactorSetup.versionsOf(object.toRecord());
                held.put(
                        object.key,
                        object.live == null
                                ? remembered
                                : new ProvenanceTracer.Versions(remembered.declared(), List.of(object.live)));
            }
        }
        return held;
    }

    private static List<Manifest> versionsOf(ManagedObject object) {
        return Stream.of(
                        object.pending,
                        object.declared(),
                        object.live != null || object.state == null ? object.live : object.state.seen())
                .filter(Objects::nonNull)
                .toList();
    }

    private void grown(Collection<String> values) {
        for (String value : values) {
            growth++;
            growthInCharacters += value.length();
            if (value.length() <= LONGEST_RECENT) {
                recent.addLast(value);
            }
            if (recent.size() > RECENT) {
                recent.removeFirst();
            }
        }
        if (growth > GROWTH || growthInCharacters > GROWTH_IN_CHARACTERS) {
            weeding.setIfIdle(Duration.ofSeconds(1));
        }
    }

    /** Forgets the old values that no object holds any more. Only a render tells which values are not old. */
    private void weed() {
        if (rendered == null || (growth <= GROWTH && growthInCharacters <= GROWTH_IN_CHARACTERS)) {
            return;
        }
        growth = 0;
        growthInCharacters = 0;
        SyncCheckpoint head = app.recorder.head();
        Set<String> kept = new HashSet<>(rendered);
        Stream.of(named, recent, provenance.inherited()).forEach(kept::addAll);
        if (kept.containsAll(head.secrets())) {
            return;
        }
        List<Manifest> objects = new ArrayList<>(app.children.recorded());
        app.inventory.all().forEach(object -> objects.addAll(versionsOf(object)));
        objects.forEach(object -> known.valuesIn(new String(object.json(), StandardCharsets.UTF_8), kept::add));
        kept.retainAll(head.secrets());
        app.recorder.set(head.withSecrets(kept));
        managed.values().forEach(secret -> kept.addAll(secret.values()));
        known.replace(kept);
    }
}
