package dev.roundtrip.writeback.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.git.FolderTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderRecordTest {
    @Test
    void aFolderForWhichThereIsNoRoomIsRefusedByName(@TempDir Path branch) throws IOException {
        Files.writeString(branch.resolve(".roundtrip.yaml"), "format: 1\n");
        Path folder = Files.createDirectories(branch.resolve("prod/team/shop"));
        Files.write(folder.resolve("one"), new byte[6000]);
        Files.write(folder.resolve("two"), new byte[6000]);
        var tree = new FolderTree(branch);

        assertThat(FolderRecord.of(tree, "prod/team/shop", 13_000).exists()).isTrue();
        assertThatThrownBy(() -> FolderRecord.of(tree, "prod/team/shop", 11_000))
                .isInstanceOf(BadRecordException.class)
                .hasMessageContainingAll("prod/team/shop", "memory limit");
    }
}
