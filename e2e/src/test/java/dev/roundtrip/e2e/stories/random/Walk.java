package dev.roundtrip.e2e.stories.random;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.Eventually.eventuallyGet;
import static dev.roundtrip.e2e.harness.Fixture.configMap;
import static dev.roundtrip.e2e.harness.Values.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Edit;
import dev.roundtrip.e2e.harness.Kind;
import dev.roundtrip.e2e.harness.StateFolder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** One seed's steps on one app. What is chosen depends on the seed alone, never on the cluster. */
final class Walk {
    private static final List<String> PEOPLE = List.of("kubectl-edit", "k9s", "kubectl-patch");
    private static final Duration REACTION = Duration.ofSeconds(3);

    private final long seed;
    private final Random random;
    private final App app;
    private final List<Subject> subjects;
    private final List<String> sinceQuiet = new ArrayList<>();
    private int steps;
    private int values;

    /** From a kill until the next quiet, since nothing tells when the new controller has seen each object. */
    private boolean unwatched;

    private Subject provoked;
    private String provokedVersion = "";

    Walk(long seed, App app, Kind router) {
        this.seed = seed;
        this.random = new Random(seed);
        this.app = app;
        this.subjects = IntStream.range(0, 6)
                .mapToObj(n -> new Subject(n % 2 == 0 ? app.configMap("map-" + n) : app.object(router, "router-" + n)))
                .toList();
    }

    int steps() {
        return steps;
    }

    void begin() {
        for (Subject subject : subjects) {
            subject.declare();
            subject.fields.stream().filter(_ -> random.nextInt(4) > 0).forEach(field -> field.declare(value("git")));
        }
        app.repo().push(Edit.all(subjects.stream().map(Subject::inGit).toList()));
        check();
    }

    void take(int count) {
        for (int i = 0; i < count; i++) {
            Subject subject = any(subjects);
            Field field = any(subject.fields);
            int roll = random.nextInt(100);
            if (roll < 25) {
                push(subject);
            } else if (roll < 58) {
                operate(subject, field);
            } else if (roll < 84) {
                edit(subject, field);
            } else if (roll < 92) {
                remove(subject, subject.fields.get(random.nextInt(2)));
            } else {
                delete(subject);
            }
            if (unwatched) {
                subject.unwatched();
            }
        }
    }

    /** Gives the controller something to write: a deploy, or an undo that has to bring an operator's value back. */
    void provoke() {
        provoked = any(subjects);
        Field field = any(provoked.fields);
        operate(provoked, field);
        switch (random.nextInt(3)) {
            case 0 -> edit(provoked, field);
            case 1 -> delete(provoked);
            default -> push(provoked);
        }
        provokedVersion = version(provoked);
    }

    /** Returns as soon as the controller has written. It may have done so already, or have nothing to write. */
    void awaitReaction() {
        Instant deadline = Instant.now().plus(REACTION);
        while (version(provoked).equals(provokedVersion) && Instant.now().isBefore(deadline)) {
            Thread.onSpinWait();
        }
    }

    void killed() {
        sinceQuiet.add("the controller is killed");
        unwatched = true;
        subjects.forEach(Subject::unwatched);
    }

    /** The cluster must first come right unprompted: a sync request would make up for any lost wake-up. */
    void check() {
        if (steps > 0) {
            eventually(() -> subjects.forEach(Subject::check));
        }
        String token = value("barrier");
        String revision = app.repo().push(configMap("barrier", token));
        app.sync();
        StateFolder state = app.state();
        state.await("live", app.configMap("barrier"), ".data.release", token);
        Map<Subject, JsonNode> settled = eventuallyGet(() -> {
            assertThat(app.status().appliedRevision()).isEqualTo(revision);
            Map<Subject, JsonNode> live = subjects.stream().collect(Collectors.toMap(each -> each, Subject::check));
            List<Subject> declared =
                    subjects.stream().filter(Subject::isDeclared).toList();
            declared.forEach(subject -> subject.checkRecord(state, live.get(subject)));
            for (String area : List.of("live", "desired")) {
                assertThat(state.files(area + "/"))
                        .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                        declared.stream().map(subject -> subject.resource),
                                        Stream.of(app.configMap("barrier")))
                                .map(resource -> StateFolder.path(area, resource))
                                .toList());
            }
            return live;
        });
        settled.forEach(Subject::quiet);
        sinceQuiet.clear();
        unwatched = false;
    }

    private void push(Subject first) {
        Set<Subject> changed = new LinkedHashSet<>(List.of(first));
        while (random.nextInt(3) == 0) {
            changed.add(any(subjects));
        }
        String what = changed.stream()
                .map(subject -> subject.resource.name() + " " + changeInGit(subject))
                .collect(Collectors.joining(", "));
        app.repo().push(Edit.all(changed.stream().map(Subject::inGit).toList()));
        app.requestSync();
        note("push " + what, true);
    }

    private String changeInGit(Subject subject) {
        Field field = any(subject.fields);
        int roll = random.nextInt(100);
        if (!subject.isDeclared()) {
            subject.declare();
            return "is declared";
        } else if (roll < 15) {
            subject.drop();
            return "is dropped";
        } else if (roll < 40 && !field.declared().isEmpty()) {
            field.drop();
            return "drops " + field.name;
        }
        field.declare(value("git"));
        return field.name + "=" + field.declared();
    }

    private void operate(Subject subject, Field field) {
        boolean serverSide = random.nextBoolean();
        // An apply gives up whatever its manager applied before and now leaves out.
        String manager = serverSide ? "applier-" + (field.inList ? "routes" : field.name) : "tuner";
        String value = value("operator");
        boolean written = subject.write(field, value, manager, serverSide);
        if (written) {
            field.writtenByOperator(value);
        }
        note("%s sets %s %s=%s".formatted(manager, subject.resource.name(), field.name, value), written);
    }

    private void edit(Subject subject, Field field) {
        String person = any(PEOPLE);
        String value = value(Subject.BY_HAND);
        note(
                "%s sets %s %s=%s".formatted(person, subject.resource.name(), field.name, value),
                subject.write(field, value, person, false));
    }

    private void remove(Subject subject, Field field) {
        boolean written = subject.write(field, null, "kubectl-edit", false);
        if (written) {
            field.removed();
        }
        note("remove %s %s".formatted(subject.resource.name(), field.name), written);
    }

    private void delete(Subject subject) {
        subject.resource.delete();
        note("delete " + subject.resource.name(), true);
    }

    private void note(String step, boolean happened) {
        sinceQuiet.add(++steps + ": " + step + (happened ? "" : " (in vain)"));
    }

    private String value(String writer) {
        return writer + "-" + ++values;
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String version(Subject subject) {
        return at(subject.resource.get(), ".metadata.resourceVersion");
    }

    @Override
    public String toString() {
        return "Seed %d, on %s. Since the last quiet:\n  %s"
                .formatted(seed, app.name(), String.join("\n  ", sinceQuiet));
    }
}
