package dev.roundtrip.e2e.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** The times that one thing took. It prints as the median, then the lowest and highest. */
final class Samples {
    private final List<Duration> sorted = new ArrayList<>();

    static Samples of(int runs, Supplier<Duration> run) {
        var samples = new Samples();
        for (int i = 0; i < runs; i++) {
            samples.add(run.get());
        }
        return samples;
    }

    static Duration time(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return Duration.ofNanos(System.nanoTime() - start);
    }

    void add(Duration sample) {
        sorted.add(sample);
        Collections.sort(sorted);
    }

    double seconds() {
        return (sorted.get((sorted.size() - 1) / 2).toNanos()
                        + sorted.get(sorted.size() / 2).toNanos())
                / 2e9;
    }

    /** The ratio of the medians. */
    double over(Samples other) {
        return seconds() / other.seconds();
    }

    @Override
    public String toString() {
        boolean brief = seconds() < 1;
        double unit = brief ? 1e6 : 1e9;
        String number = brief ? (seconds() < 0.1 ? "%.1f" : "%.0f") : "%.2f";
        return String.format(
                Locale.ROOT,
                number
                        + (brief ? " ms" : " s")
                        + (sorted.size() == 1 ? "" : " (" + number + "–" + number + ", %d runs)"),
                seconds() * 1e9 / unit,
                sorted.getFirst().toNanos() / unit,
                sorted.getLast().toNanos() / unit,
                sorted.size());
    }
}
