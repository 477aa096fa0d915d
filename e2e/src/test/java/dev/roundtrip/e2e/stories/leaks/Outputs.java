package dev.roundtrip.e2e.stories.leaks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.process.Command;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** All that Roundtrip has shown of some GitSyncs: their state branch's history, every status, Events, logs and output. */
final class Outputs {
    private final Environment env;
    private final Map<App, ObjectHistory> statuses = new LinkedHashMap<>();
    private final Map<String, String> texts = new LinkedHashMap<>();

    Outputs(Environment env, App... apps) {
        this.env = env;
        for (App app : apps) {
            statuses.put(app, app.gitSync().watch());
        }
    }

    /** Stores what a command printed, and returns it. */
    String printed(String what, Command.Result result) {
        return add(what, result.out() + result.err());
    }

    String add(String what, String text) {
        texts.merge(what, text, String::concat);
        return text;
    }

    /** The command line of a pull request's preview, which may get what the app is made of, and list nothing. */
    static Command asPreview(App app) {
        String name = app.name();
        app.kubectl("create", "serviceaccount", name);
        app.kubectl("create", "clusterrole", name, "--verb=get", "--resource=configmaps,secrets,deployments,gitsyncs");
        app.kubectl(
                "create",
                "clusterrolebinding",
                name,
                "--clusterrole=" + name,
                "--serviceaccount=" + app.namespace() + ":" + name);
        return app.roundtripAs(name).with("diff", name, "-n", app.gitSync().namespace(), "-o", "markdown");
    }

    /** @param secrets each value, and the route by which it was planted */
    void assertNoneShows(Map<String, String> secrets) {
        Map<String, String> all = new LinkedHashMap<>(texts);
        all.put("the log", env.controller().log());
        statuses.forEach((app, history) -> {
            all.put("the state branch of " + app.name(), app.state().history());
            all.put("the Events of " + app.name(), String.join("\n", app.events()));
            history.states()
                    .forEach(state -> all.merge(
                            "the status of " + app.name(), state.path("status").toPrettyString(), String::concat));
        });
        List<String> leaks = new ArrayList<>();
        secrets.forEach((secret, route) -> all.forEach((output, text) -> text.lines()
                .filter(line -> line.contains(secret) || line.contains(Values.base64(secret)))
                .findFirst()
                .ifPresent(line -> leaks.add("%s (%s) is in %s: %s%n".formatted(secret, route, output, line)))));
        assertThat(leaks).isEmpty();
    }
}
