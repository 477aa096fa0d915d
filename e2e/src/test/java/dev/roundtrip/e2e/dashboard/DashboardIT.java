package dev.roundtrip.e2e.dashboard;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.deployment;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.secret;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.gitea.Gitea;
import dev.roundtrip.e2e.gitea.Publisher;
import dev.roundtrip.e2e.gitserver.Access;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Repo;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.RunMode;
import dev.roundtrip.e2e.harness.StartsFirst;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Charts;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.DashboardProcess;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.openqa.selenium.Keys;

/** {@code roundtrip ui} in a real browser. */
@ResourceLock(Browser.LOCK)
@StartsFirst
class DashboardIT {
    private static final String HTML = "<img src=x onerror=alert(1)><b class=injected>bold</b>";
    private static final Fixture SETTINGS = configMap("settings", "1").with(".data.size", "small");

    private final Browser browser = Browser.shared();
    private DashboardProcess dashboard;

    @AfterEach
    void leave() {
        browser.open("about:blank");
    }

    @Story
    void eachViewShowsWhatDiffersAndWhoChangedItAsTextAndWithoutSecrets(App app, Environment env) throws Exception {
        app.createBesideGitSync(Kind.SECRET, secret(app.name(), "DSN", "substituted-7f3a91"));
        app.configure("kustomize: {substituteFrom: [{kind: Secret, name: %s}]}".formatted(app.name()));
        Resource web = app.deployment("web");
        app.deploy(
                deployment("web", "shop:1", 2),
                SETTINGS.with(".data.banner", HTML).with(".data.dsn", "${DSN}"),
                secret("login", "password", "declared-52be07"));
        open(env, env.roundtrip());

        browser.await("table.syncs");
        browser.type("/", app.name());
        browser.await("tbody tr", app.name(), "Progressing", "Deployment");
        assertThat(browser.texts("tbody tr")).hasSize(1);
        web.patchAs("capacity-operator", "spec: {replicas: 7}");
        app.configMap("settings").patchAs(URLEncoder.encode("<i>tuner</i>", UTF_8), """
                data: {size: '%s', apiToken: written-c41d88}""".formatted(HTML));
        browser.await("td[data-label=Kept]", "3");

        browser.type(Keys.ENTER);
        browser.await(".callout", "Progressing", "Deployment " + app.namespace() + "/web");
        browser.await(".objects tbody tr:first-child", "web", "Progressing", "1 kept");
        browser.await(".fields tr", ".data.size", "small", HTML, "<i>tuner</i>", "kept");
        app.kubelet();
        browser.await(".title .badge", "Ready");

        app.kubectl("set", "image", "deployment/web", "app=shop:hotfix");
        browser.click(".objects a", "web");
        browser.await(".pair.differs", "replicas: 2", "replicas: 7", "kept · capacity-operator");
        browser.await(".event", "shop:hotfix", "shop:1", "Undone");
        assertThat(browser.texts(".compare").getFirst()).doesNotContain("dnsPolicy");
        browser.click(".check", "server defaults");
        browser.await(".pair.default", "dnsPolicy: ClusterFirst");
        web.patchAs("capacity-operator", "spec: {replicas: 4}");
        eventually(() -> assertThat(browser.attribute(".chart", "aria-label")).isEqualTo(".spec.replicas: 2, 7, 4"));

        browser.click("a[data-cause=manual]", "kubectl-set");
        browser.await(".line.added", "image: shop:hotfix");
        assertThat(browser.texts(".line mark")).contains("1", "hotfix");
        List<String> requests = new ArrayList<>(browser.requests());
        String link = browser.address();
        assertThat(link).contains("commit=").doesNotContain(dashboard.token());
        browser.open("about:blank");
        browser.open(link);
        browser.await(".commit", "By hand", "kubectl-set", "shop:hotfix");

        browser.click(".tabs a", "History");
        browser.click(".chip", "Deploys");
        browser.await(".commit", "Change 1", Repo.AUTHOR, HTML, "dsn: redacted:", "password: redacted:");
        assertThat(browser.texts(".event")).hasSize(1);
        assertNothingWasInjected();
        browser.open(dashboard.link(at(app, "/object?object=ConfigMap/%s/settings".formatted(app.namespace()))));
        browser.await(".compare", "apiToken: redacted:", HTML, "dsn: redacted:", "kept · <i>tuner</i>");
        assertNothingWasInjected();
        browser.open(dashboard.link(at(app, "/object?object=Secret/%s/login".formatted(app.namespace()))));
        browser.await(".pair.same", "password: redacted:", "password: redacted:");

        requests.addAll(browser.requests());
        assertThat(requests)
                .allMatch(url -> url.startsWith(dashboard.address().resolve("/").toString()));
        String answers = askAgain(requests);
        assertThat(answers).contains("apiToken", "dsn", "password");
        for (String secret : List.of("substituted-7f3a91", "declared-52be07", "written-c41d88")) {
            assertThat(answers).doesNotContain(secret, Values.base64(secret));
        }
    }

    @Story
    @LongRun
    void eachActionAsksFirstAndThenDoesWhatItsCommandDoes(App app, App charted, Environment env) throws IOException {
        Resource settings = app.configMap("settings");
        String first = app.deploy(SETTINGS);
        settings.patchAs("tuner", "data: {size: large}");
        app.gitSync().await(".status.keptFields", 1);
        open(env, env.roundtrip());
        browser.open(dashboard.link(at(app, "")));

        app.repo().push(SETTINGS.with(".data.release", "2").with(".data.size", "medium"));
        act("sync", "deploys what has changed");
        browser.await(".callout", "Field conflict", ".data.size is large, set by tuner, but Git says medium");
        browser.await(".fields tr", "conflict");
        browser.click(".fields [data-action=reclaim]", "");
        confirm("large", "medium");
        settings.await(".data.size", "medium");
        browser.awaitNone(".callout");

        browser.click("[data-action=suspend]", "");
        browser.await("dialog", "Suspend " + app.name());
        browser.type(Keys.ENTER);
        browser.awaitNone("dialog");
        assertThat(app.gitSync().at(".spec.suspend")).isNotEqualTo("true");
        act("suspend", "No commit is deployed");
        browser.await(".callout", "Suspended");
        act("resume", "undoes what was edited");
        app.gitSync().await(".spec.suspend", false);
        browser.awaitNone(".callout");

        browser.click(".tabs a", "Deploys");
        browser.click(".deploys [data-action=rollback]", "");
        confirm("Change 2", "Change 1");
        settings.await(".data.release", "1");
        browser.await(".callout", "Rolled back to " + first.substring(0, 7));
        act("resume", "ends the rollback");
        settings.await(".data.release", "2");

        browser.click(".tabs a", "Objects");
        browser.click(".objects a", "settings");
        browser.click("[data-action=hold]", "");
        browser.fill("dialog input", "soon");
        browser.click("dialog [type=submit]", "");
        browser.await("dialog [role=alert]", "\"soon\" is not a duration");
        browser.fill("dialog input", "3h");
        confirm();
        app.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        browser.await(".callout", "On hold for another 3 h");
        browser.await(".pair.differs", "hotfix", "held · kubectl-patch");
        act("release", "is undone");
        settings.await(".data.release", "2");

        acceptAChart(charted, env);
        assertThat(browser.texts(".toast.bad")).isEmpty();
    }

    private void acceptAChart(App app, Environment env) throws IOException {
        Publisher publisher = Gitea.shared().publicUser();
        Path chart = env.folder();
        Charts.shop("0.0.0").apply(chart);
        publisher.publish(chart, "1.0.0");
        app.configure("helm: {chart: {repository: '%s', name: shop, version: 1.x, upgrade: Preview}}"
                        .formatted(publisher.repository()))
                .deploy(file("README.md", "The shop"));
        publisher.publish(chart, "1.1.0");
        app.sync();

        browser.open(dashboard.link(at(app, "")));
        browser.click(".callout a", "Review the changes");
        browser.await(".diff", "-", "image: shop:1.0.0", "+", "image: shop:1.1.0");
        act("accept", "from 1.0.0 to 1.1.0");
        app.deployment("web").await(IMAGE, "shop:1.1.0");
        browser.await(".empty", "No version is waiting");
    }

    @Story
    @LongRun
    void oneWhoMayOnlyReadGitSyncsGetsTheirStatusAndIsToldWhatIsMissing(App app, Environment env) throws Exception {
        app.repo().hosted().setPublicAccess(Access.NONE).addToken("private-9d02e6", Access.READ_WRITE);
        app.createBesideGitSync(Kind.SECRET, secret(app.name(), "bearerToken", "private-9d02e6"));
        app.configure("source: {secretRef: {name: %s}}".formatted(app.name())).deploy(SETTINGS);
        open(env, asReader(app, env));

        browser.await(".callout", "Only namespace " + Sandbox.HOME);
        browser.fill("input[type=search]", app.name());
        app.configMap("settings").patchAs("tuner", "data: {size: large}");
        browser.await("td[data-label=Kept]", "1");
        browser.click("td[data-label=Kept]", "1");
        browser.await(".empty", "you may not list Secrets in " + Sandbox.HOME);
        browser.await(".fields tr", ".data.size", "small", "large", "tuner", "kept");

        assertThat(browser.texts("[data-action]:not([aria-disabled])")).isEmpty();
        browser.click("[data-action=suspend]", "");
        assertThat(browser.texts("dialog")).isEmpty();
        HttpResponse<String> refused =
                send(HttpRequest.newBuilder(dashboard.address().resolve("/api/syncs/" + at(app, "/suspend")))
                        .POST(HttpRequest.BodyPublishers.noBody()));
        assertThat(refused.statusCode()).isEqualTo(403);
        assertThat(refused.body()).contains("cannot patch");

        browser.click(".tabs a", "Deploys");
        browser.await(".deploys tr", "Change 1");
        browser.click(".tabs a", "History");
        browser.await(".empty", "You may not read the Secret", "with your own credentials");
        browser.open(dashboard.link(at(app, "/object?object=ConfigMap/%s/settings".formatted(app.namespace()))));
        browser.await("main", ".data.size", "large", "You may not list Secrets");
        assertThat(browser.texts(".compare, .toast")).isEmpty();
    }

    @Story
    @LongRun
    void manyGitSyncsArePagedAndFilteredAndThePageSaysWhenTheServerHasGone(App app, Environment env) {
        int count = RunMode.SOAK ? 1000 : 60;
        String syncs = "/apis/roundtrip.dev/v1alpha1/namespaces/" + app.namespace() + "/gitsyncs";
        env.onCleanup(() -> env.api().delete(syncs));
        open(env, env.roundtrip().with("-n", app.namespace()));
        browser.await(".empty", "No GitSyncs yet", "roundtrip create");

        for (int i = 1; i <= count; i++) {
            // No controller serves this shard, so they cost it next to nothing.
            Fixture sync = Fixture.object(
                            Kind.GIT_SYNC, "app-" + i, "metadata: {labels: {roundtrip.dev/shard: nobody}}")
                    .with(".spec.source.url", app.repo().url())
                    .with(".spec.suspend", i % 20 == 0);
            env.api().create(syncs, sync.json());
        }
        browser.await(".tile:first-child", "%,d".formatted(count));
        assertThat(browser.texts("tbody tr")).hasSize(50);
        browser.click(".pager a", "Next");
        browser.await("tbody tr:first-child", "app-51");
        browser.click(".tile", "Paused");
        browser.await("tbody tr:first-child", "app-20", "suspended");
        assertThat(browser.texts("tbody tr")).hasSize(count / 20);
        browser.type("jj", Keys.ENTER);
        browser.await("main", "app-40", "No controller is serving this GitSync");

        env.api().delete(syncs + "/app-40");
        browser.await(".empty", "No GitSync app-40");
        browser.type("u");
        browser.await(".tile:first-child", "%,d".formatted(count - 1));
        browser.type("/", "nothing like it");
        browser.await(".empty", "No GitSync matches");

        String colours = "return getComputedStyle(document.body).backgroundColor";
        Object before = browser.run(colours);
        browser.type(Keys.ESCAPE, "t?");
        browser.await("dialog", "Keyboard");
        assertThat(browser.run(colours)).isNotEqualTo(before);
        browser.reload();
        browser.await(".empty", "No GitSync matches");
        assertThat(browser.run(colours)).isNotEqualTo(before);

        dashboard.stop();
        browser.await(".offline", "out of date", "Start it again");
    }

    @Story
    void onlyARequestWithTheTokenAndALoopbackHostIsAnswered(Environment env) throws IOException {
        Path folder = env.folder();
        dashboard = new DashboardProcess(env.roundtrip(), folder, "--port=0");
        env.onCleanup(dashboard::close);
        String page = "GET /?token=" + dashboard.token();
        String bearer = "Authorization: Bearer " + dashboard.token();

        String welcome = raw(page, "localhost");
        String cookie = "Cookie: " + welcome.replaceFirst("(?si).*set-cookie: ([^;]*);.*", "$1");
        assertThat(welcome)
                .startsWith("HTTP/1.1 200")
                .contains("default-src 'none'")
                .doesNotContain("unsafe-");
        assertThat(cookie).doesNotContain(dashboard.token());
        assertThat(List.of(raw("GET /main.js", "127.0.0.1", cookie), raw("GET /api/syncs", "[::1]:80", bearer)))
                .allMatch(answer -> answer.startsWith("HTTP/1.1 200"));
        assertThat(List.of(
                        raw("GET /", "localhost"),
                        raw("GET /?token=guess", "localhost"),
                        raw("GET /main.js", "localhost"),
                        raw("GET /api/syncs", "localhost", bearer + "x"),
                        raw("GET /api/syncs", "localhost", cookie),
                        raw("GET //x/../%61pi/syncs", "localhost", cookie),
                        raw("POST /api/syncs/a/b/suspend", "localhost", cookie)))
                .allMatch(answer -> answer.startsWith("HTTP/1.1 401"));
        assertThat(List.of(raw(page, "shop.example"), raw("GET /api/syncs", "localhost.shop.example", bearer)))
                .allMatch(answer -> answer.startsWith("HTTP/1.1 403"));
        assertThat(raw("GET /../Gate.class", "localhost", cookie)).startsWith("HTTP/1.1 404");

        browser.open(dashboard.link(""));
        browser.await("body", "locked", "roundtrip ui");
        assertThat(browser.run("return getComputedStyle(document.body).maxWidth"))
                .isNotEqualTo("none");
        assertThat(env.roundtrip()
                        .attempt("ui", "--port=" + dashboard.address().getPort())
                        .err())
                .contains("Choose another --port");

        assertThat(folder).isDirectoryContaining("glob:**/roundtrip-*");
        dashboard.stop();
        assertThat(folder).isDirectoryNotContaining("glob:**/roundtrip-*");
    }

    private void open(Environment env, Command roundtrip) {
        dashboard = new DashboardProcess(roundtrip, env.folder(), "--port=0");
        env.onCleanup(dashboard::close);
        browser.open(dashboard.address());
    }

    private static String at(App app, String view) {
        return app.gitSync().namespace() + "/" + app.name() + view;
    }

    private void act(String action, String explanation) {
        browser.click("[data-action=%s]:not([aria-disabled])".formatted(action), "");
        confirm(explanation);
    }

    private void confirm(String... explanation) {
        browser.await("dialog", explanation);
        browser.click("dialog [type=submit]", "");
        browser.awaitNone("dialog");
    }

    /** A fault in a script, and anything that the policy blocks, shows as a toast. */
    private void assertNothingWasInjected() {
        assertThat(browser.run("return document.querySelectorAll('main img, .injected, .toast').length"))
                .isEqualTo(0L);
    }

    /** The answers to the page's requests for data, less those that would wait for a change. */
    private String askAgain(List<String> requests) throws IOException, InterruptedException {
        StringBuilder answers = new StringBuilder();
        for (String url : Set.copyOf(requests)) {
            if (url.contains("/api/") && !url.matches(".*since=[1-9]\\d*")) {
                answers.append(send(HttpRequest.newBuilder(URI.create(url))).body());
            }
        }
        return answers.toString();
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        try (HttpClient http = HttpClient.newHttpClient()) {
            return http.send(
                    request.header("Authorization", "Bearer " + dashboard.token())
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
        }
    }

    /** Java's client will not send a {@code Host} of one's choice. */
    private String raw(String request, String host, String... headers) throws IOException {
        try (var socket =
                new Socket(dashboard.address().getHost(), dashboard.address().getPort())) {
            String lines = Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining());
            socket.getOutputStream()
                    .write("%s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n%s\r\n"
                            .formatted(request, host, lines)
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    /** The command line of a user who may get and list the GitSyncs beside the controller, and not even watch them. */
    private static Command asReader(App app, Environment env) {
        String name = app.name();
        Command home = env.kubectl().with("-n", Sandbox.HOME, "create");
        app.kubectl("create", "serviceaccount", name);
        home.run("role", name, "--verb=get,list", "--resource=gitsyncs");
        home.run("rolebinding", name, "--role=" + name, "--serviceaccount=" + name + ":" + name);
        return app.roundtripAs(name);
    }
}
