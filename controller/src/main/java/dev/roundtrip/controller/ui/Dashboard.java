package dev.roundtrip.controller.ui;

import dev.roundtrip.controller.checkpoint.UnreadableCheckpointException;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.http.EventLoop;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.git.GitException;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;

/** Serves the page and its data on loopback, with the rights of one user. */
public final class Dashboard implements AutoCloseable {
    private interface Endpoint {
        JsonNode answer(DashboardRequest call) throws IOException, GitException, InterruptedException;
    }

    private static final String HOST = "127.0.0.1";
    private static final String SYNC = "/api/syncs/:namespace/:name";

    private final AccessControl gate = new AccessControl();

    /** Not virtual threads: actions make timed waits. */
    private final ExecutorService workers = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("dashboard").factory());

    private final DashboardSession session;
    private final GitSyncList fleet;
    private final HistoryPage history;
    private final Vertx vertx;
    private final Router router;

    /**
     * Reads the GitSyncs, but does not listen yet.
     *
     * @param everywhere whether to show all namespaces if the user may see them, and not only the cluster's own
     * @param context what the page calls the cluster
     * @param connectionFlags how the user chose the cluster, for the commands that messages suggest
     * @throws Failure or {@link ApiException} if there is nothing that the user may list
     */
    public Dashboard(ClusterClient cluster, boolean everywhere, String context, List<String> connectionFlags)
            throws IOException {
        session = new DashboardSession(cluster.api(), connectionFlags);
        fleet = GitSyncList.follow(cluster, everywhere, context, session::pastable);
        history = new HistoryPage(session);
        vertx = EventLoop.start();
        router = Router.router(vertx);
        SyncPage sync = new SyncPage(session);
        Actions actions = new Actions(session, fleet);
        router.route().handler(this::admit);
        serve(router.get("/api/syncs"), fleet::changes);
        serve(router.get(SYNC), sync::summary);
        serve(router.get(SYNC + "/contents"), sync::contents);
        serve(router.get(SYNC + "/preview"), sync::preview);
        serve(router.get(SYNC + "/object"), new ObjectPage(session)::object);
        serve(router.get(SYNC + "/history"), history::timeline);
        serve(router.get(SYNC + "/numbers"), history::numbers);
        serve(router.get(SYNC + "/history/:commit"), history::commit);
        serve(router.get(SYNC + "/history/:commit/diff"), history::diff);
        serve(router.post(SYNC + "/:action"), actions::perform);
        router.get().handler(request -> Assets.at(request.normalizedPath()).sendTo(request.response()));
    }

    /**
     * Gives the address to open, with the token in it.
     *
     * @param port 0 for any that is free
     * @throws IOException if the port cannot be had
     */
    public String listen(int port) throws IOException {
        try {
            HttpServer server = vertx.createHttpServer(new HttpServerOptions()
                            .setHttp2ClearTextEnabled(false)
                            .setMaxInitialLineLength(1 << 14)
                            // Cookies of every other program on this host come along.
                            .setMaxHeaderSize(1 << 16))
                    .requestHandler(router)
                    .listen(port, HOST)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            return "http://" + HOST + ":" + server.actualPort() + "/?token=" + gate.token();
        } catch (CompletionException e) {
            throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }

    private void admit(RoutingContext context) {
        HttpServerRequest request = context.request();
        boolean data = context.normalizedPath().startsWith("/api/");
        if (!AccessControl.isForLoopback(request)) {
            DashboardResponse.error(403, "the dashboard answers only to " + HOST + " and localhost")
                    .sendTo(context.response());
        } else if (data ? gate.opensData(request) : gate.opensFiles(request)) {
            context.next();
        } else {
            (data ? DashboardResponse.error(401, "open the address that roundtrip ui printed") : Assets.LOCKED)
                    .sendTo(context.response());
        }
    }

    private void serve(Route route, Endpoint endpoint) {
        route.handler(context -> {
            Map<String, String> values = new HashMap<>();
            context.queryParams().forEach(each -> values.put(each.getKey(), each.getValue()));
            values.putAll(context.pathParams());
            Context loop = vertx.getOrCreateContext();
            workers.execute(() -> {
                DashboardResponse reply = attempt(endpoint, new DashboardRequest(values));
                loop.runOnContext(_ -> reply.sendTo(context.response()));
            });
        });
    }

    private DashboardResponse attempt(Endpoint endpoint, DashboardRequest call) {
        try {
            return DashboardResponse.of(endpoint.answer(call));
        } catch (Failure | Refusal | UnreadableCheckpointException e) {
            return DashboardResponse.error(422, session.pastable(Failure.describe(e)));
        } catch (ApiException e) {
            // On a 503 the page goes on showing what it last knew.
            return DashboardResponse.error(
                    e.isForbidden() ? 403 : e.code() == 0 || e.code() >= 500 ? 503 : 502, Failure.describe(e));
        } catch (GitException | IOException e) {
            return DashboardResponse.error(502, String.valueOf(e.getMessage()));
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return DashboardResponse.error(503, "the dashboard is stopping");
        } catch (RuntimeException | Error e) {
            // Its message was not written to be shown, and could quote anything.
            return DashboardResponse.error(500, "unexpected " + e.getClass().getName());
        }
    }

    @Override
    public void close() throws IOException {
        vertx.close().await();
        workers.shutdownNow();
        fleet.close();
        history.close();
    }
}
