package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.api.ApprovalRequest;
import dev.roundtrip.controller.api.status.AwaitingApproval;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import dev.roundtrip.controller.api.status.LastApproval;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.controller.sync.state.CheckpointWriter;
import dev.roundtrip.git.Digests;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.redact.Redactor;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * On the loop: shows what the last deploy left waiting for approval, and grants a request only if it names exactly
 * that. A granted request is acknowledged after the deploy that follows, so that the status then shows the result.
 */
public final class ApprovalRequests {
    private final CheckpointWriter recorder;
    private final byte[] digestKey;

    /** Null until a deploy has shown it since the start. */
    private @Nullable List<ApprovalItem> waiting;

    private Optional<AwaitingApproval> shown;
    private Optional<LastApproval> last;
    private Optional<LastApproval> unacknowledged = Optional.empty();

    ApprovalRequests(CheckpointWriter recorder, byte[] digestKey, GitSyncStatus status) {
        this.recorder = recorder;
        this.digestKey = digestKey;
        this.shown = status.awaitingApproval();
        this.last = status.lastApproval();
    }

    public Optional<AwaitingApproval> awaiting() {
        return shown;
    }

    public Optional<LastApproval> last() {
        return last;
    }

    /**
     * A deploy has ended, and left these undone.
     *
     * @param unreviewed the dropped objects, if the deploy stopped before it came to them. What was waiting still does
     */
    void deployed(List<ApprovalItem> undone, Set<ObjectKey> unreviewed, Redactor redactor) {
        last = unacknowledged.or(() -> last);
        unacknowledged = Optional.empty();
        if (waiting == null && undone.isEmpty() && !unreviewed.isEmpty()) {
            return;
        }
        Map<ObjectKey, ApprovalItem> left = new TreeMap<>();
        Stream.ofNullable(waiting)
                .flatMap(List::stream)
                .filter(item -> item.action() == ApprovalItem.Action.PRUNE && unreviewed.contains(item.key()))
                .forEach(item -> left.put(item.key(), item));
        undone.forEach(item -> left.put(item.key(), item));
        waiting = List.copyOf(left.values());
        List<ApprovalItem> plain = waiting.stream().filter(item -> !item.data()).toList();
        List<ApprovalItem> data = waiting.stream().filter(ApprovalItem::data).toList();
        shown = left.isEmpty()
                ? Optional.empty()
                : Optional.of(new AwaitingApproval(
                        idOf(waiting), plain.size(), listed(plain, redactor), data.size(), listed(data, redactor)));
    }

    /** Must not be called during a deploy. Returns whether there is now something to deploy. */
    boolean answer(ApprovalRequest request) {
        List<ApprovalItem> items = waiting;
        if (items == null
                || unacknowledged
                        .or(() -> last)
                        .filter(done -> done.id().equals(request.id()))
                        .isPresent()) {
            return false;
        }
        Approvals approvals = recorder.head().approvals();
        if (approvals.request().equals(request.id())) {
            // It was granted just before a restart.
            last = Optional.of(new LastApproval(request.id(), true));
            return false;
        }
        if (items.isEmpty() || !idOf(items).equals(request.awaiting())) {
            last = Optional.of(new LastApproval(request.id(), false));
            return false;
        }
        recorder.set(recorder.head()
                .with(approvals.withGranted(
                        request.id(),
                        items.stream()
                                .filter(item -> request.withData() || !item.data())
                                .toList())));
        unacknowledged = Optional.of(new LastApproval(request.id(), true));
        return true;
    }

    /** It is keyed, because a fingerprint or a name may hash a secret. */
    private String idOf(List<ApprovalItem> items) {
        Stream<String> parts = items.stream().map(item -> item + " " + item.fingerprint() + " " + item.data());
        return Digests.of(Stream.concat(parts, Stream.of(HexFormat.of().formatHex(digestKey)))
                        .toList())
                .substring(0, 16);
    }

    private static List<String> listed(List<ApprovalItem> items, Redactor redactor) {
        return items.stream()
                .limit(GitSyncStatus.LISTED)
                .map(item -> redactor.text(item.toString()))
                .toList();
    }
}
