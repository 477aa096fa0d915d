package dev.roundtrip.e2e.controlplane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.process.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlPlaneIT {
    @Test
    @LongRun
    void auditsOnlyTheControllerAndLeavesNoProcessBehind(@TempDir Path folder) {
        try (var cluster = ControlPlane.start(folder)) {
            Command controller = cluster.kubectl()
                    .env("KUBECONFIG", cluster.controllerKubeconfig().toString());
            cluster.kubectl().run("create", "configmap", "by-admin");
            controller.run("create", "configmap", "tried", "--dry-run=server");
            controller.run("create", "configmap", "made");
            controller.run("delete", "configmap", "made", "--dry-run=server");
            controller.attempt("create", "configmap", "refused", "--as=guest");

            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(cluster.audit().requests())
                            .filteredOn(AuditLog.Request::isWrite)
                            .containsExactly(
                                    new AuditLog.Request("create", "configmaps", "default", "made", false, "", 201),
                                    new AuditLog.Request("create", "configmaps", "default", "", false, "guest", 403)));
            assertThat(processesIn(folder)).hasSize(3);
        }
        assertThat(processesIn(folder)).isEmpty();
    }

    private static List<ProcessHandle> processesIn(Path folder) {
        return ProcessHandle.current()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains(folder.toString()))
                .toList();
    }
}
