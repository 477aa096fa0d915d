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

/** The data of the timeline, from a copy of the state branch that lasts as long as the dashboard does. */
final class HistoryPage implements AutoCloseable {
    /** The Git server is asked again only once the GitSync reports another commit. */
    private record Reading(String uid, long generation, String stateRevision) {}

    private static final int READINGS = 16;
    private static final int PAGE = 50;
    private static final int PLOTTED = 300;
    private static final int LONGEST_DIFF = 3000;

    private final DashboardSession session;
    private final TempFolder scratch = TempFolder.create();
    private final Repositories repositories = new Repositories(scratch.folder(), true);
    private final SequencedMap<Reading, StateLog> logs = new LinkedHashMap<>();

    HistoryPage(DashboardSession session) throws IOException {
        this.session = session;
    }

    /** Without a {@code cause}, every commit but those that only record status. */
    JsonNode timeline(DashboardRequest call) throws GitException {
        int limit = Math.clamp(call.parsed("limit", Integer::valueOf).orElse(PAGE), 1, 10_000);
        String cause = call.text("cause");
        List<StateLog.Entry> entries = log(call)
                .read(
                        call.object(),
                        entry -> cause.isEmpty()
                                ? entry.cause() != Cause.STATUS
                                : entry.causeWord().equals(cause),
                        limit + 1);
        ObjectNode json = Json.object().put("more", entries.size() > limit);
        ArrayNode list = json.putArray("entries");
        entries.stream().limit(limit).forEach(entry -> list.add(entry.toJson()));
        return json;
    }

    JsonNode commit(DashboardRequest call) throws GitException {
        StateLog.Commit commit = log(call)
                .commit(call.required("commit"), call.object())
                .orElseThrow(() -> new Failure("the state branch has no such commit about this GitSync"));
        ObjectNode json = commit.entry().toJson();
        commit.files().forEach(json.putArray("files")::add);
        return json;
    }

    JsonNode diff(DashboardRequest call) throws IOException, GitException {
        List<String> lines = log(call)
                .diff(call.required("commit"), call.required("file"))
                .orElseThrow(() -> new Failure("that commit did not change this file"))
                .lines()
                .toList();
        return Json.object()
                .put("diff", String.join("\n", lines.subList(0, Math.min(lines.size(), LONGEST_DIFF))))
                .put("omitted", Math.max(0, lines.size() - LONGEST_DIFF));
    }

    JsonNode numbers(DashboardRequest call) throws IOException, GitException {
        ArrayNode json = Json.array();
        for (NumberHistory.Series series : log(call).numbers(call.requiredObject(), PLOTTED)) {
            ArrayNode points = json.addObject().put("path", series.path()).putArray("points");
            series.points()
                    .forEach(point -> points.add(
                            point.commit().toJson().put("live", point.live()).put("declared", point.declared())));
        }
        return json;
    }

    private StateLog log(DashboardRequest call) throws GitException {
        GitSync sync = session.sync(call);
        Reading reading =
                new Reading(sync.uid(), sync.generation(), sync.status().stateRevision());
        // Opened each time, so that a right or a credential that has been withdrawn is missed.
        StateLog fresh = StateLogs.open(session.cluster(call), sync, repositories);
        synchronized (logs) {
            StateLog log =
                    logs.compute(reading, (_, known) -> known != null && known.sharesCopyWith(fresh) ? known : fresh);
            if (logs.size() > READINGS) {
                logs.pollFirstEntry();
            }
            return log;
        }
    }

    @Override
    public void close() throws IOException {
        repositories.close();
        scratch.close();
    }
}
