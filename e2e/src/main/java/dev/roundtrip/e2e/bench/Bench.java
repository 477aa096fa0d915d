package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.process.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Runs each part on a cluster and a controller of its own, and prints one table. */
public final class Bench {
    private enum Part {
        DEPLOY(false, Deploys::measure),
        LOOP(false, Reactions::measure),
        RENDER(false, Renderers::measure),
        SCALE(false, Footprint::scale),
        GROWTH(false, Growth::measure),
        FLEET(true, Fleet::measure),
        CAPACITY(true, Footprint::capacity),
        IDLE(true, Footprint::idle),
        BYSTANDERS(true, Footprint::bystanders),
        STORM(true, ChangeStorm::measure),
        HISTORY(true, StateHistorySize::measure);

        final boolean isLong;

        @SuppressWarnings("ImmutableEnumChecker") // Static methods.
        final BiConsumer<BenchSandbox, Table> measure;

        Part(boolean isLong, BiConsumer<BenchSandbox, Table> measure) {
            this.isLong = isLong;
            this.measure = measure;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private Bench() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Folders.temporary("roundtrip-bench-");
        var table = new Table();
        for (Part part : chosen(List.of(arguments))) {
            System.err.println("==> " + part);
            try (var bench = new BenchSandbox(folder.resolve(part.toString()))) {
                part.measure.accept(bench, table);
            }
        }
        System.out.println(table);
    }

    private static List<Part> chosen(List<String> arguments) {
        List<String> unknown = new ArrayList<>(arguments);
        boolean all = unknown.remove("--long");
        List<Part> named = Stream.of(Part.values())
                .filter(part -> unknown.remove(part.toString()))
                .toList();
        if (!unknown.isEmpty()) {
            System.err.println("usage: e2e/bench [--long] [PART...], with parts from " + List.of(Part.values()));
            System.exit(2);
        }
        return named.isEmpty()
                ? Stream.of(Part.values()).filter(part -> all || !part.isLong).toList()
                : named;
    }
}
