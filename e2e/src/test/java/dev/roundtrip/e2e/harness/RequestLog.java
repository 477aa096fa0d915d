package dev.roundtrip.e2e.harness;

import dev.roundtrip.e2e.controlplane.AuditLog;
import dev.roundtrip.e2e.controlplane.AuditLog.Request;
import java.util.List;

/** The controller's requests in one namespace since this was created. Read it after a barrier, such as {@link App#sync()}. */
public final class RequestLog {
    private final AuditLog audit;
    private final String namespace;
    private final int start;

    RequestLog(AuditLog audit, String namespace) {
        this.audit = audit;
        this.namespace = namespace;
        this.start = audit.requests().size();
    }

    public List<Request> all() {
        return audit.requests().stream()
                .skip(start)
                .filter(request -> request.namespace().equals(namespace))
                .filter(request -> !request.resource().equals("namespaces"))
                .toList();
    }

    /**
     * The target of each write, as in {@code configmaps/settings}, including refused writes. Dry runs and Events are
     * left out.
     */
    public List<String> writes() {
        return all().stream()
                .filter(request -> request.isWrite() && !request.resource().equals("events"))
                .map(request -> request.resource() + "/" + request.name())
                .toList();
    }
}
