package dev.roundtrip.e2e.bench;

import dev.roundtrip.controller.concurrent.Parallel;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Another way to bring a workload into the cluster. The programs use the controller's credentials, and so are audited. */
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

    private final BenchSandbox rig;
    private final Kind kind;
    private final Workload workload;
    private final Path folder;
    private int releases;

    Baseline(BenchSandbox rig, Kind kind, int objects) {
        this.rig = rig;
        this.kind = kind;
        this.workload = rig.workload(objects);
        this.folder = rig.folder(workload.namespace());
        workload.write(folder);
        if (kind == Kind.FLUX) {
            workload.kustomize(folder);
        }
    }

    Duration deploy() {
        return apply(workload.objects());
    }

    /** The programs cannot know which file changed, and the floor sends only that. */
    Duration change() {
        JsonNode changed = workload.configMap(7, "r" + ++releases);
        Workload.write(folder, changed);
        return apply(List.of(changed));
    }

    /** Applies ready-made bodies, and does nothing with the answers. */
    static Duration floor(BenchSandbox rig, List<JsonNode> objects) {
        List<Map.Entry<String, byte[]>> bodies = objects.stream()
                .map(object -> Map.entry(Workload.pathOf(object), Json.bytes(object)))
                .toList();
        return Samples.time(() ->
                Parallel.forEach(bodies, AT_ONCE, body -> rig.api.applyBytes(body.getKey(), "floor", body.getValue())));
    }

    private Duration apply(List<JsonNode> changed) {
        String kubeconfig =
                "--kubeconfig=" + rig.sandbox.cluster().controllerKubeconfig().toString();
        return switch (kind) {
            case FLOOR -> floor(rig, changed);
            case KUBECTL ->
                Samples.time(() -> rig.sandbox
                        .cluster()
                        .kubectl()
                        .run(kubeconfig, "apply", "--server-side", "--recursive", "--filename=" + folder));
            case FLUX ->
                untilPrinted(Command.of("flux", "install", kubeconfig, "--manifests=" + folder)
                        .with("--kube-api-qps=100000", "--kube-api-burst=100000")
                        .env("KUBECACHEDIR", rig.folder("flux-cache").toString()));
        };
    }

    /** Flux prints its objects once it has applied them all, and then waits for controllers that are not there. */
    private static Duration untilPrinted(Command flux) {
        long start = System.nanoTime();
        try {
            Process process = flux.builder().redirectErrorStream(true).start();
            try (Stream<String> lines = process.inputReader().lines()) {
                var said = new StringBuilder();
                if (lines.peek(line -> said.append(line).append('\n'))
                        .noneMatch(line -> line.matches("\\w+/\\S+ (created|configured|unchanged)"))) {
                    throw new IllegalStateException("Flux applied nothing:\n" + said);
                }
                return Duration.ofNanos(System.nanoTime() - start);
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
