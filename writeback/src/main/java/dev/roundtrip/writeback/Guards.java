package dev.roundtrip.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.git.Edit;
import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.writeback.RecordStatus.Failed;
import java.io.IOException;
import java.util.Optional;

/** The reasons not to write to a branch or a folder. */
final class Guards {
    private static final String MARKER = ".roundtrip.yaml";
    private static final int FORMAT = 1;

    private Guards() {}

    static Edit marker() {
        return new Edit.Write(MARKER, ("format: " + FORMAT + "\n").getBytes(UTF_8));
    }

    /** A branch without the marker is somebody's work, and one of a newer format would be damaged. */
    static Optional<Failed> ofBranch(Tree tree, String branch) throws IOException {
        int format = TreeFiles.document(tree, MARKER).path("format").intValue(0);
        if (format == FORMAT) {
            return Optional.empty();
        }
        String message = format > FORMAT
                ? "The branch %s has format %d, and this version of Roundtrip knows only format %d. Upgrade Roundtrip, or name another branch in spec.state.branch."
                        .formatted(branch, format, FORMAT)
                : "The branch %s exists, but has no %s that gives its format, so it is left alone. Name a branch that does not exist yet in spec.state.branch."
                        .formatted(branch, MARKER);
        return Optional.of(new Failed(Failed.NOT_A_STATE_BRANCH, message));
    }

    /** Another cluster's record may be all that is left of that cluster. */
    static Optional<Failed> ofFolder(Tree tree, FolderId folder) throws IOException {
        String uid =
                Json.text(TreeFiles.document(tree, folder.path() + "/" + FileNames.SYNC), SummaryPages.CLUSTER_UID);
        if (uid.isEmpty() || uid.equals(folder.clusterUid())) {
            return Optional.empty();
        }
        return Optional.of(new Failed(
                Failed.OTHER_CLUSTER,
                "The folder %s on branch %s is the record of another cluster (kube-system has UID %s there, %s here), so it is left alone. Give this cluster its own --cluster-name, or move or delete that folder."
                        .formatted(folder.path(), folder.branch(), OneLine.of(uid, 64), folder.clusterUid())));
    }
}
