package dev.roundtrip.e2e.harness;

import dev.roundtrip.e2e.controlplane.AuditLog;
import dev.roundtrip.e2e.controlplane.AuditLog.Request;
import java.util.List;

/** The controller's requests in one namespace from a moment on. Ask after a barrier, such as {@link App#sync()}. */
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

    /** What each write that was no dry run and no Event went to, as in {@code configmaps/settings}, granted or not. */
    public List<String> writes() {
        return all().stream()
                .filter(request -> request.isWrite() && !request.resource().equals("events"))
                .map(request -> request.resource() + "/" + request.name())
                .toList();
    }
}
