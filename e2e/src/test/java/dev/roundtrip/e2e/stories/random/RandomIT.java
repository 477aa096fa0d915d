package dev.roundtrip.e2e.stories.random;

import static dev.roundtrip.e2e.harness.Fixture.crd;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.Kind;
import dev.roundtrip.e2e.harness.Scene;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.process.ControllerProcess;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Random pushes, operators' writes, manual edits, deletions and kills, checked against a model each time that all is
 * quiet. Each seed walks an app of its own, side by side. A seed fixes the steps, but not how they race the controller.
 */
class RandomIT {
    private static final boolean LONG = Boolean.getBoolean("roundtrip.long");
    private static final String SEEDS = System.getProperty("roundtrip.seeds", LONG ? "1,2,3,4,5" : "1,2");
    private static final int STEPS = Integer.getInteger("roundtrip.steps", LONG ? 2000 : 120);

    @SoloStory
    void onceQuietTheClusterAndItsRecordMatchTheModel(Scene scene) {
        Kind router = Kind.namespaced(scene.uniqueName() + ".example.test/v1", "Router");
        scene.kubectl().reading(crd(router).yaml()).run("create", "-f", "-");
        scene.kubectl().run("wait", "--for=condition=Established", "crd/routers." + router.group());
        List<Walk> walks = Stream.of(SEEDS.split(","))
                .map(seed -> new Walk(Long.parseLong(seed), scene.app(), router))
                .toList();
        together(walks, Walk::begin);

        int kills = 0;
        while (walks.getFirst().steps() < STEPS) {
            together(walks, walk -> walk.take(30));
            together(walks, Walk::check);
            together(walks, walk -> walk.take(15));
            kill(scene.controller(), walks, kills++);
            together(walks, walk -> walk.take(5));
            together(walks, Walk::check);
        }

        assertThat(scene.controller().log().lines()).noneMatch(line -> line.contains("Internal error"));
        System.out.printf(
                "Seeds %s: %s steps, %d kills%n",
                SEEDS, walks.stream().map(Walk::steps).toList(), kills);
    }

    /** The kill follows a write of the controller's by a few milliseconds, so that its record does not have it yet. */
    private static void kill(ControllerProcess controller, List<Walk> walks, int number) {
        Walk lead = walks.get(number % walks.size());
        together(walks.stream().filter(walk -> !walk.equals(lead)).toList(), Walk::provoke);
        lead.provoke();
        lead.awaitReaction();
        Runnable meanwhile = () -> together(walks, walk -> {
            walk.killed();
            walk.take(10);
        });
        if (number % 2 == 0) {
            controller.restart(meanwhile);
        } else {
            controller.restartKeepingData(meanwhile);
        }
    }

    private static void together(List<Walk> walks, Consumer<Walk> work) {
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            walks.forEach(walk -> threads.execute(() -> {
                try {
                    work.accept(walk);
                } catch (RuntimeException | AssertionError e) {
                    failures.add(new AssertionError(walk + "\n" + e.getMessage(), e));
                }
            }));
        }
        if (!failures.isEmpty()) {
            AssertionError first = (AssertionError) failures.getFirst();
            failures.stream().skip(1).forEach(first::addSuppressed);
            throw first;
        }
    }
}
