package dev.roundtrip.e2e.stories.random;

import static dev.roundtrip.e2e.harness.fixtures.Fixture.crd;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Walks that run in parallel on one controller, with the custom kind that they share. */
record RandomWalks(List<RandomWalk> all, Kind router) {

    /** @param seeds one for each walk, separated by commas */
    static RandomWalks begin(Environment env, String seeds, int gitSyncsEach) {
        Kind router = Kind.namespaced(env.uniqueName() + ".example.test/v1", "Router");
        env.kubectl().reading(crd(router).yaml()).run("create", "-f", "-");
        env.kubectl().run("wait", "--for=condition=Established", "crd/routers." + router.group());
        RandomWalks walks = new RandomWalks(
                Stream.of(seeds.split(","))
                        .map(seed -> new RandomWalk(Long.parseLong(seed), siblings(env, gitSyncsEach), router))
                        .toList(),
                router);
        walks.inParallel(RandomWalk::begin);
        return walks;
    }

    /** Returns a few milliseconds after a write by the controller, before its checkpoint has that write. */
    void triggerWrite(int turn) {
        RandomWalk lead = all.get(turn % all.size());
        inParallel(all.stream().filter(walk -> !walk.equals(lead)).toList(), RandomWalk::triggerWrite);
        lead.triggerWrite();
        lead.awaitReaction();
    }

    void inParallel(Consumer<RandomWalk> work) {
        inParallel(all, work);
    }

    private static List<App> siblings(Environment env, int count) {
        List<App> apps = new ArrayList<>(List.of(env.app()));
        while (apps.size() < count) {
            apps.add(env.sibling(apps.getFirst()));
        }
        return apps;
    }

    private static void inParallel(List<RandomWalk> walks, Consumer<RandomWalk> work) {
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        // Platform threads, since a walk makes timed waits.
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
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
