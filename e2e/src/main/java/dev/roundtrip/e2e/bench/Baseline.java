package dev.roundtrip.e2e.bench;

import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Unchecked;
import dev.roundtrip.renderer.manifest.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A reference way to deploy a workload. kubectl and Flux use the controller's credentials, so the audit log has their
 * requests.
 */
final class Baseline {
    enum Kind {
        FLOOR("the floor"),
        KUBECTL("`kubectl apply --server-side`"),
        FLUX("Flux's engine");

        private final String title;

        Kind(String title) {
            this.title = title;
        }

        @Override
        public String toString() {
            return title;
        }
    }

    private static final int AT_ONCE = 16;

    private final BenchSandbox bench;
    private final Kind kind;
    private final Workload workload;
    private final Path folder;
    private int releases;

    Baseline(BenchSandbox bench, Kind kind, int objects) {
        this.bench = bench;
        this.kind = kind;
        this.workload = bench.workload(objects);
        this.folder = bench.folder(workload.namespace());
        workload.write(folder);
        if (kind == Kind.FLUX) {
            workload.kustomize(folder);
        }
    }

    Duration deploy() {
        return apply(workload.objects());
    }

    /**
     * kubectl and Flux apply everything, since they do not know which file changed. The floor sends only the changed
     * object.
     */
    Duration change() {
        JsonNode changed = workload.configMap(7, "r" + ++releases);
        Workload.write(folder, changed);
        return apply(List.of(changed));
    }

    /** The floor: the least time that the API server needs. It applies ready-made bodies and ignores the responses. */
    static Duration floor(BenchSandbox bench, List<JsonNode> objects) {
        List<Map.Entry<String, byte[]>> bodies = objects.stream()
                .map(object -> Map.entry(Workload.pathOf(object), Json.bytes(object)))
                .toList();
        return Samples.time(() -> Parallel.forEach(
                bodies, AT_ONCE, body -> bench.api.applyBytes(body.getKey(), "floor", body.getValue())));
    }

    private Duration apply(List<JsonNode> changed) {
        String kubeconfig =
                "--kubeconfig=" + bench.sandbox.cluster().controllerKubeconfig().toString();
        return switch (kind) {
            case FLOOR -> floor(bench, changed);
            case KUBECTL ->
                Samples.time(() -> bench.sandbox
                        .cluster()
                        .kubectl()
                        .run(kubeconfig, "apply", "--server-side", "--recursive", "--filename=" + folder));
            case FLUX ->
                untilPrinted(Command.of("flux", "install", kubeconfig, "--manifests=" + folder)
                        .with("--kube-api-qps=100000", "--kube-api-burst=100000")
                        .env("KUBECACHEDIR", bench.folder("flux-cache").toString()));
        };
    }

    /** Flux prints its objects once it has applied them all, and then waits for controllers that are not there. */
    private static Duration untilPrinted(Command flux) {
        long start = System.nanoTime();
        Process process = Unchecked.get(flux.builder().redirectErrorStream(true)::start);
        try (Stream<String> lines = process.inputReader().lines()) {
            var output = new StringBuilder();
            if (lines.peek(line -> output.append(line).append('\n'))
                    .noneMatch(line -> line.matches("\\w+/\\S+ (created|configured|unchanged)"))) {
                throw new IllegalStateException("Flux applied nothing:\n" + output);
            }
            return Duration.ofNanos(System.nanoTime() - start);
        } finally {
            process.destroyForcibly();
        }
    }
}
