package dev.roundtrip.writeback.queue;

import dev.roundtrip.writeback.format.FileNames;
import dev.roundtrip.writeback.format.FolderSettings;

/** Identifies a cluster's folder on a branch. The repository is a digest, because its URL may hold a password. */
public record FolderId(String repository, String branch, String path, String clusterUid) {
    public static FolderId of(FolderSettings settings) {
        return new FolderId(
                FileNames.hash(settings.remote().url()), settings.branch(), settings.folder(), settings.clusterUid());
    }

    String digest() {
        return FileNames.hash(String.join("\0", repository, branch, path, clusterUid));
    }
}
