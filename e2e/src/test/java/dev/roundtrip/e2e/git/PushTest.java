package dev.roundtrip.e2e.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.UnaryOperator.identity;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.e2e.gitserver.Access;
import dev.roundtrip.e2e.gitserver.PushedRef;
import dev.roundtrip.git.Author;
import dev.roundtrip.git.FileEdit;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.HistoryEntry;
import dev.roundtrip.git.PushResult;
import dev.roundtrip.git.cache.BranchRepository;
import dev.roundtrip.git.cache.Repositories;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class PushTest extends ServedRepository {
    private static final Author BOT = new Author("roundtrip", "bot@acme.example");

    private static String commit(BranchRepository branch, byte[] content) throws GitException {
        return branch.commit(
                        branch.fetchTip().orElse(null),
                        List.of(new FileEdit.Write("live", content)),
                        BOT,
                        BOT,
                        Instant.EPOCH,
                        "Record\n")
                .orElseThrow();
    }

    private static byte[] twoMegabytes() {
        byte[] content = new byte[2 << 20];
        new Random(1).nextBytes(content);
        return content;
    }

    @Test
    void aLargePushFromAShallowCopyLandsAndIsAnnounced() throws Exception {
        String tip = publish("state", "second");
        shop.setPublicAccess(Access.NONE).addToken("t0ken", Access.READ_WRITE);
        List<PushedRef> announced = new CopyOnWriteArrayList<>();
        shop.afterPush(announced::add);
        BranchRepository state = repositories.branch(remote("bearerToken", "t0ken"), "state");
        String id = commit(state, twoMegabytes());

        assertThat(state.push(id, identity())).isEqualTo(new PushResult.Pushed());

        assertThat(shop.pushes()).isOne();
        await().untilAsserted(() -> assertThat(announced).containsExactly(new PushedRef("refs/heads/state", tip, id)));
        assertThat(state.history(id, "", 10)).extracting(HistoryEntry::id).containsExactly(id, tip, first);
    }

    @Test
    void historyIsFetchedOnlyAsDeepAsItIsAskedFor() throws Exception {
        String tip = null;
        String root = null;
        try (Repositories others = new Repositories(folder.resolve("others"), false)) {
            BranchRepository writer = others.branch(remote(), "state");
            for (int i = 0; i < 140; i++) {
                FileEdit edit = new FileEdit.Write(i == 0 ? "old" : "live", new byte[i]);
                tip = writer.commit(tip, List.of(edit), BOT, BOT, Instant.ofEpochSecond(i), "Record\n")
                        .orElseThrow();
                root = i == 0 ? tip : root;
            }
            writer.push(tip, identity());
        }
        BranchRepository state = repositories.branch(remote(), "state");
        state.fetchTip();

        assertThat(state.history(tip, "live", 20)).hasSize(20);
        assertThat(shop.downloads()).isEqualTo(2);
        state.compact();
        assertThat(state.history(tip, "old", 20)).extracting(HistoryEntry::id).containsExactly(root);
        assertThat(shop.downloads()).isEqualTo(3);
        assertThat(state.push(commit(state, new byte[0]), identity())).isEqualTo(new PushResult.Pushed());
    }

    @Test
    void aReadOnlyKeyIsExplained() throws Exception {
        shop.addUser("ada", "hunter2", Access.READ_ONLY);
        BranchRepository state = repositories.branch(remote("username", "ada", "password", "hunter2"), "state");
        String id = commit(state, new byte[1]);

        assertThatThrownBy(() -> state.push(id, identity()))
                .hasMessageContainingAll("may not push", "read-only", "Permission denied.");

        shop.addUser("ada", "hunter2", Access.READ_WRITE);
        assertThat(state.push(id, identity())).isEqualTo(new PushResult.Pushed());
    }

    @Test
    void aRefusalComesInTheServersWords() throws Exception {
        BranchRepository state = repositories.branch(remote(), "state");
        String id = commit(state, new byte[1]);
        shop.refusePushes("Commits must be 'signed'.\nAsk $OPS.");

        assertThat(state.push(id, identity()))
                .isEqualTo(new PushResult.Refused("pre-receive hook declined: Commits must be 'signed'. Ask $OPS."));

        shop.acceptPushes();
        assertThat(state.push(id, identity())).isEqualTo(new PushResult.Pushed());
    }

    @Test
    void aNameThatClashesWithAnotherBranchIsRefused() throws Exception {
        publish("state/prod", "other");
        BranchRepository state = repositories.branch(remote(), "state");

        assertThat(state.push(commit(state, new byte[1]), identity()))
                .isInstanceOfSatisfying(
                        PushResult.Refused.class,
                        refused -> assertThat(refused.reason()).contains("state/prod"));
    }

    @Test
    void aRaceLostAtTheServersLockIsBehind() throws Exception {
        publish("state", "second");
        String winner = publish("winner", "third");
        BranchRepository state = repositories.branch(remote(), "state");
        String id = commit(state, "ours".getBytes(UTF_8));
        Path hook = Files.writeString(
                shop.path().resolve("hooks/update"), "#!/bin/sh\ngit update-ref refs/heads/state " + winner + "\n");
        Files.setPosixFilePermissions(hook, PosixFilePermissions.fromString("rwx------"));

        assertThat(state.push(id, identity())).isEqualTo(new PushResult.Behind());

        assertThat(shop.pushes()).isOne();
        assertThat(state.fetchTip()).contains(winner);
    }

    @Test
    void theGitProgramCanPushAndCloneThroughTheServer() throws Exception {
        Files.write(folder.resolve("work/large"), twoMegabytes());
        String id = publish("side", "large");
        String url = server.create("copy")
                .addUser("ada", "pw", Access.READ_WRITE)
                .setPublicAccess(Access.NONE)
                .url()
                .replace("://", "://ada:pw@");

        git("push", "-q", url, "main");
        git("clone", "-q", url, "../clone");

        assertThat(git("-C", "../clone", "rev-parse", "HEAD")).isEqualTo(id);
    }
}
