package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.process.Poll;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** An operator that makes 100 changes a second for five minutes, spread over 250 ConfigMaps. */
final class ChangeStorm {
    private static final int PER_SECOND = 100;
    private static final int MINUTES = 5;
    private static final int APPS = 250;
    private static final int WRITES_AT_ONCE = 4;
    private static final long MINUTE = Duration.ofMinutes(1).toNanos();

    private ChangeStorm() {}

    static void measure(BenchSandbox bench, Table table) {
        var target = DeployedWorkload.recorded(bench, APPS * Workload.OBJECTS_IN_APP);
        List<Long> pushes = new CopyOnWriteArrayList<>();
        target.repository.afterPush(_ -> pushes.add(System.nanoTime()));

        Map<String, String> last = new HashMap<>();
        List<Long> memory = new ArrayList<>();
        int changes = PER_SECOND * 60 * MINUTES;
        Duration cpu = bench.cpu();
        long start = System.nanoTime();
        // Several at a time, or a server that takes more than 10 ms for a write would set the pace.
        List<Future<?>> writes = new ArrayList<>();
        try (ExecutorService operator = Executors.newFixedThreadPool(WRITES_AT_ONCE)) {
            for (int change = 1; change <= changes; change++) {
                Poll.pause(Duration.ofNanos(start + change * 1_000_000_000L / PER_SECOND - System.nanoTime()));
                String name = Workload.appName(change % APPS);
                String value = "v" + change;
                last.put(name, value);
                writes.add(operator.submit(() -> bench.api.patch(
                        target.workload.configMaps() + "/" + name, "an-operator", Reactions.release(value))));
                if (change % (changes / MINUTES) == 0) {
                    memory.add(bench.residentMebibytes());
                }
            }
        }
        writes.forEach(Future::resultNow);
        long elapsed = System.nanoTime() - start;
        table.note(
                "**An operator's changes for five minutes**",
                "%d a second, %d%% of a core"
                        .formatted(
                                Math.round(changes * 1e9 / elapsed),
                                100 * bench.cpu().minus(cpu).toNanos() / elapsed));
        table.check(
                "resident MiB after each minute",
                memory.toString().replaceAll("[\\[\\]]", ""),
                "flat, within 10% of the first",
                memory.getLast() <= memory.getFirst() * 1.1);
        target.awaitRecorded();
        long most = pushes.stream()
                .mapToLong(from -> pushes.stream()
                        .filter(time -> time >= from && time - from < MINUTE)
                        .count())
                .max()
                .orElse(0);
        table.check("pushes in any minute", most, "at most 6", most <= 6);
        long wrong = last.entrySet().stream()
                .filter(entry -> !recorded(target, entry.getKey()).contains("release: " + entry.getValue() + "\n"))
                .count();
        table.check("objects that the branch has wrong afterwards", wrong, "0", wrong == 0);
    }

    private static String recorded(DeployedWorkload target, String name) {
        return target.hosted()
                .run(
                        "show",
                        "state:default/%s/%2$s/live/%2$s/configmap/%3$s.yaml"
                                .formatted(Sandbox.HOME, target.workload.namespace(), name));
    }
}
