package dev.roundtrip.e2e.gitserver;

import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A key from the real {@code ssh-keygen}.
 *
 * @param publicKey its type and its base64, without a comment
 */
public record SshKeyPair(Path file, String privateKey, String publicKey) {
    /** Without a passphrase, unless the options give one with {@code -N}. */
    public static SshKeyPair generate(Path file, String... options) {
        return Unchecked.get(() -> {
            Files.createDirectories(file.getParent());
            Command.of("ssh-keygen", "-q", "-C", "", "-N", "", "-f", file.toString())
                    .run(options);
            return new SshKeyPair(
                    file,
                    Files.readString(file),
                    Files.readString(Path.of(file + ".pub")).strip());
        });
    }
}
