package dev.roundtrip.controller.ui;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.controller.user.StateLogs;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.cache.Repositories;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.process.TempFolder;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.read.NumberHistory;
import dev.roundtrip.writeback.read.StateLog;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The data for the timeline. It comes from a clone of the state branch that is kept while the dashboard runs. */
final class HistoryPage implements AutoCloseable {
    /** The cache key. The branch is fetched again only when the GitSync changes or reports another state commit. */
    private record CacheKey(String uid, long generation, String stateRevision) {}

    private static final int MAX_CACHED = 16;
    private static final int PAGE = 50;
    private static final int MAX_POINTS = 300;
    private static final int MAX_DIFF_LINES = 3000;

    private final DashboardSession session;
    private final TempFolder temp = TempFolder.create();
    private final Repositories repositories = new Repositories(temp.folder(), true);
    private final SequencedMap<CacheKey, StateLog> logs = new LinkedHashMap<>();

    HistoryPage(DashboardSession session) throws IOException {
        this.session = session;
    }

    /** Without a {@code cause}, lists all commits except those that only record status. */
    JsonNode timeline(DashboardRequest request) throws GitException {
        int limit = Math.clamp(request.parsed("limit", Integer::valueOf).orElse(PAGE), 1, 10_000);
        String cause = request.text("cause");
        List<StateLog.Entry> entries = log(request)
                .read(
                        request.object(),
                        entry -> cause.isEmpty()
                                ? entry.cause() != Cause.STATUS
                                : entry.causeWord().equals(cause),
                        limit + 1);
        ObjectNode json = Json.object().put("more", entries.size() > limit);
        ArrayNode list = json.putArray("entries");
        entries.stream().limit(limit).forEach(entry -> list.add(entry.toJson()));
        return json;
    }

    JsonNode commit(DashboardRequest request) throws GitException {
        StateLog.Commit commit = log(request)
                .commit(request.required("commit"), request.object())
                .orElseThrow(() -> new Failure("the state branch has no such commit about this GitSync"));
        ObjectNode json = commit.entry().toJson();
        commit.files().forEach(json.putArray("files")::add);
        return json;
    }

    JsonNode diff(DashboardRequest request) throws IOException, GitException {
        List<String> lines = log(request)
                .diff(request.required("commit"), request.required("file"))
                .orElseThrow(() -> new Failure("that commit did not change this file"))
                .lines()
                .toList();
        return Json.object()
                .put("diff", String.join("\n", lines.subList(0, Math.min(lines.size(), MAX_DIFF_LINES))))
                .put("omitted", Math.max(0, lines.size() - MAX_DIFF_LINES));
    }

    JsonNode numbers(DashboardRequest request) throws IOException, GitException {
        ArrayNode json = Json.array();
        for (NumberHistory.Series series : log(request).numbers(request.requiredObject(), MAX_POINTS)) {
            ArrayNode points = json.addObject().put("path", series.path()).putArray("points");
            series.points()
                    .forEach(point -> points.add(
                            point.commit().toJson().put("live", point.live()).put("declared", point.declared())));
        }
        return json;
    }

    private StateLog log(DashboardRequest request) throws GitException {
        GitSync sync = session.sync(request);
        CacheKey key = new CacheKey(sync.uid(), sync.generation(), sync.status().stateRevision());
        // Open the log for every request, so that a revoked right or credential takes effect at once.
        StateLog fresh = StateLogs.open(session.cluster(request), sync, repositories);
        synchronized (logs) {
            StateLog log =
                    logs.compute(key, (_, known) -> known != null && known.sharesCopyWith(fresh) ? known : fresh);
            if (logs.size() > MAX_CACHED) {
                logs.pollFirstEntry();
            }
            return log;
        }
    }

    @Override
    public void close() throws IOException {
        repositories.close();
        temp.close();
    }
}
