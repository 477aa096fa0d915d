package dev.roundtrip.controller.fleet;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.SourceSpec;
import dev.roundtrip.controller.api.status.ShardHandover;
import dev.roundtrip.controller.checkpoint.ObjectCheckpoint;
import dev.roundtrip.controller.concurrent.Scheduler;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.redaction.ObjectSecrets;
import dev.roundtrip.git.Ref;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which GitSync owns each object, and what each one's newest render declares. All write as one field manager, so the
 * API server cannot tell them apart.
 */
public final class OwnerRegistry {
    public interface Member {
        /** Blocks while the member gives {@code receiver} the record of an object that it has dropped, if it will. */
        void handOver(ObjectKey key, BiConsumer<ObjectState, ObjectSecrets> receiver);

        /** Blocks while the server says whether the member's identity may write the object. */
        boolean mayWrite(ObjectKey key);

        /** Blocks while the member forgets an object that it may not write, declared or not. */
        void disown(ObjectKey key);

        /** Asks for a fetch. */
        void hurry();

        /** Something that a failed deploy may have been waiting for has happened. */
        void nudge();
    }

    /**
     * What a GitSync follows.
     *
     * @param line the branch or other ref, or the empty string while the default branch is not known
     */
    public record Following(String repository, String line) {
        /** @param defaultBranch the repository's, or the empty string if that is not known */
        public static Following of(SourceSpec source, String defaultBranch) {
            String line = switch (source.ref()) {
                case Ref.Branch(String name) -> name;
                case Ref.DefaultBranch _ -> defaultBranch;
                case Ref other -> other.toString();
            };
            return new Following(RepositoryUrl.identity(source.url()), line);
        }

        boolean overlaps(Following other) {
            return repository.equals(other.repository)
                    && (line.isEmpty() || other.line.isEmpty() || line.equals(other.line));
        }
    }

    private static final class Seat {
        @Nullable
        Member member;

        @Nullable
        Following following;

        String revision = "";
        String hurriedFor = "";
        Set<ObjectKey> declared = Set.of();
        boolean hasClaimed;
    }

    private final Map<String, Seat> seats = new HashMap<>();
    private final Map<ObjectKey, String> owners = new HashMap<>();
    private final Set<String> loading = new HashSet<>();

    /** While records are being read: the objects whose owner's record has them as dropped. */
    private final Set<ObjectKey> ownedAsDropped = new HashSet<>();

    /** A GitSync exists. Nobody may claim anything until its record has been read. */
    public synchronized void expect(String sync) {
        seats.putIfAbsent(sync, new Seat());
        if (loading.isEmpty()) {
            ownedAsDropped.clear();
        }
        loading.add(sync);
    }

    /** From now on the GitSync owns what its checkpoint says, and not what an earlier loop claimed and never saved. */
    public synchronized void join(String sync, Member member, List<ObjectCheckpoint> checkpoint) {
        Seat seat = seats.get(sync);
        if (seat == null) {
            return;
        }
        List<ObjectCheckpoint> owned =
                checkpoint.stream().filter(ObjectCheckpoint::owned).toList();
        if (seat.hasClaimed) {
            Set<ObjectKey> saved = owned.stream().map(ObjectCheckpoint::key).collect(Collectors.toSet());
            if (owners.entrySet().removeIf(owner -> owner.getValue().equals(sync) && !saved.contains(owner.getKey()))) {
                seats.values().forEach(OwnerRegistry::nudge);
            }
        }
        owned.forEach(object -> restoreOwner(object, sync));
        standAside(sync, member);
    }

    /** Lets the others go on without this GitSync's checkpoint. It keeps whatever it is known to own. */
    public synchronized void standAside(String sync, Member member) {
        Seat seat = seats.get(sync);
        if (seat != null) {
            seat.member = member;
            loading.remove(sync);
            notifyAll();
        }
    }

    /** After a crash in a handover two records have the object, and the one that still declares it prevails. */
    private void restoreOwner(ObjectCheckpoint object, String sync) {
        boolean first = owners.putIfAbsent(object.key(), sync) == null;
        if (first && !object.standing().isInGit()) {
            ownedAsDropped.add(object.key());
        } else if (!first && object.standing().isInGit() && ownedAsDropped.remove(object.key())) {
            owners.put(object.key(), sync);
        }
    }

    public synchronized void leave(String sync) {
        seats.remove(sync);
        loading.remove(sync);
        owners.values().removeIf(sync::equals);
        notifyAll();
        seats.values().forEach(OwnerRegistry::nudge);
    }

    /** @param following null for a GitSync that takes no objects, as in Observe mode */
    public synchronized void follow(String sync, @Nullable Following following) {
        Seat seat = seats.get(sync);
        if (seat != null && !Objects.equals(seat.following, following)) {
            seat.following = following;
            if (following == null) {
                seat.declared = Set.of();
                seat.revision = "";
            }
            notifyAll();
        }
    }

    /** Publishes a render, and tells those who declare what it has dropped. */
    public synchronized void declare(String sync, String revision, Set<ObjectKey> declared) {
        Seat seat = seats.get(sync);
        if (seat == null || seat.following == null) {
            return;
        }
        List<ObjectKey> dropped =
                seat.declared.stream().filter(key -> !declared.contains(key)).toList();
        seat.revision = revision;
        seat.declared = declared;
        notifyAll();
        if (!dropped.isEmpty()) {
            seats.values().stream()
                    .filter(other -> dropped.stream().anyMatch(other.declared::contains))
                    .forEach(OwnerRegistry::nudge);
        }
    }

    /** A GitSync of another shard has tried a commit. Those of its repository may be waiting for that, or it for them. */
    public synchronized void progressedElsewhere(GitSync other) {
        String repository = Following.of(other.spec().source(), "").repository();
        List<String> awaited =
                other.status().handover().map(ShardHandover::gitSyncs).orElse(List.of());
        seats.forEach((id, seat) -> {
            if (seat.member != null
                    && seat.following != null
                    && seat.following.repository().equals(repository)) {
                if (awaited.contains(id)) {
                    seat.member.hurry();
                }
                seat.member.nudge();
            }
        });
    }

    public synchronized void awaitRecords() {
        while (!loading.isEmpty()) {
            pause(0);
        }
    }

    /** Takes an object that nobody owns, and returns whoever owns it then. A GitSync that has left takes nothing. */
    public synchronized String claim(ObjectKey key, String sync) {
        Seat seat = seats.get(sync);
        if (seat == null) {
            throw new CancellationException();
        }
        seat.hasClaimed = true;
        return owners.computeIfAbsent(key, _ -> sync);
    }

    public synchronized void release(ObjectKey key, String sync) {
        owners.remove(key, sync);
    }

    public synchronized Optional<String> ownerOf(ObjectKey key) {
        return Optional.ofNullable(owners.get(key));
    }

    /** The owner of an object, if its newest render has dropped it. */
    public synchronized Optional<Member> giver(ObjectKey key) {
        return ownerOf(key)
                .map(seats::get)
                .filter(seat -> seat.following != null && !seat.revision.isEmpty() && !seat.declared.contains(key))
                .map(seat -> seat.member);
    }

    public synchronized Optional<Member> member(String sync) {
        return Optional.ofNullable(seats.get(sync)).map(seat -> seat.member);
    }

    /** The other GitSyncs whose newest render declares the object. */
    public synchronized List<String> receivers(ObjectKey key, String sync) {
        return seats.entrySet().stream()
                .filter(seat ->
                        !seat.getKey().equals(sync) && seat.getValue().declared.contains(key))
                .map(Map.Entry::getKey)
                .toList();
    }

    public synchronized boolean shareRepository(String one, String other) {
        Following first = seats.getOrDefault(one, new Seat()).following;
        Following second = seats.getOrDefault(other, new Seat()).following;
        return first != null && second != null && first.repository().equals(second.repository());
    }

    /**
     * Hurries the GitSyncs that follow what {@code sync} follows, and waits a while for them to render its revision.
     * Returns those that have not, and any GitSync that the revision declares but that does not exist yet.
     */
    public synchronized Set<String> awaitSiblings(String sync, Predicate<String> among, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        Set<String> late = laggards(sync, among);
        // One that shares this GitSync's fetch is rendering already, and needs no second one.
        for (; !late.isEmpty() && System.nanoTime() < deadline; late = laggards(sync, among)) {
            if (System.nanoTime() > deadline - limit.toNanos() * 9 / 10) {
                hurryIfBehind(sync, late, seats.getOrDefault(sync, new Seat()).revision);
            }
            pause(limit.toMillis() / 10);
        }
        return late;
    }

    /** Asks those of the others to fetch that follow what {@code sync} follows and have not rendered its revision, once. */
    public synchronized void hurryIfBehind(String sync, Collection<String> others, String revision) {
        Following own = seats.getOrDefault(sync, new Seat()).following;
        for (String other : others) {
            Seat seat = seats.get(other);
            if (own != null
                    && seat != null
                    && seat.member != null
                    && seat.following != null
                    && seat.following.overlaps(own)
                    && !seat.revision.equals(revision)
                    && !seat.hurriedFor.equals(revision)) {
                seat.hurriedFor = revision;
                seat.member.hurry();
            }
        }
    }

    private Set<String> laggards(String sync, Predicate<String> among) {
        Seat own = seats.get(sync);
        Set<String> late = new TreeSet<>();
        if (own == null || own.following == null) {
            return late;
        }
        Following following = own.following;
        seats.forEach((id, seat) -> {
            if (seat.following != null && seat.following.overlaps(following)) {
                if (!seat.revision.equals(own.revision)) {
                    late.add(id);
                }
                seat.declared.stream()
                        .filter(key -> key.is(GitSync.GROUP, GitSync.KIND))
                        .map(key -> key.namespace() + "/" + key.name())
                        .filter(child -> !seats.containsKey(child))
                        .forEach(late::add);
            }
        });
        late.addAll(loading);
        late.removeIf(among.negate());
        return late;
    }

    private static void nudge(Seat seat) {
        if (seat.member != null) {
            seat.member.nudge();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Each caller loops.
    private void pause(long millis) {
        Scheduler.Task alarm = millis == 0 ? null : Scheduler.system().schedule(Duration.ofMillis(millis), this::wake);
        try {
            wait();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } finally {
            if (alarm != null) {
                alarm.cancel();
            }
        }
    }

    private synchronized void wake() {
        notifyAll();
    }
}
