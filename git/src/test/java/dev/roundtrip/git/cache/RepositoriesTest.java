package dev.roundtrip.git.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.remote.Credentials;
import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.git.remote.RemoteAddress;
import dev.roundtrip.git.remote.RemoteFailures;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.eclipse.jgit.storage.file.FileBasedConfig;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.SystemReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here connects: a repository is only opened. */
class RepositoriesTest {
    private static final Remote SHOP = new Remote("https://git.example/shop.git", Credentials.NONE);

    @TempDir
    Path data;

    @ParameterizedTest
    @CsvSource({
        "git@git.example:acme/shop.git, needs a key",
        "ssh://git:hunter2@git.example/shop.git, holds a password",
        "git@git.example:-oops, is not a repository URL",
        "ssh://git.example, is not a repository URL",
        "file:///srv/shop.git, --allow-file-urls",
        "FILE:/srv/shop.git, --allow-file-urls",
        "/srv/shop.git, --allow-file-urls",
        "../shop, --allow-file-urls",
        "git.example/acme/shop, is not a repository URL",
        "ftp://git.example/shop.git, is not a repository URL",
        "https:/git.example/shop.git, is not a repository URL",
        "https://git.example:99999/shop.git, is not a repository URL",
        "https://ada:hunter2 @git.example/shop.git, is not a repository URL",
        "https://ada:hunter2/x@git.example/shop.git, is not a repository URL",
        "'', is not a repository URL"
    })
    void refusesAUrlThatItCannotOrMayNotUse(String url, String message) {
        assertThatThrownBy(() -> new Repositories(data, false).source(new Remote(url, Credentials.NONE)))
                .isInstanceOf(GitException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource({
        "ca.crt, hunter2, BEGIN CERTIFICATE",
        "githubAppID, hunter2!, client ID",
        "bearerToken, 'hunter2\nX: y', line break"
    })
    void refusesAMalformedSecret(String key, String value, String message) {
        Remote remote = new Remote(SHOP.url(), Credentials.fromSecret(Map.of(key, value.getBytes(UTF_8))));

        assertThatThrownBy(() -> new Repositories(data, false).source(remote))
                .hasMessageContainingAll(key, message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void refusesAMalformedBranchName() {
        assertThatThrownBy(() -> new Repositories(data, false).branch(SHOP, "a..b"))
                .hasMessageContaining("not a valid branch name");
    }

    @Test
    void sharesASourceOnlyBetweenEqualCredentials() throws GitException {
        try (Repositories repositories = new Repositories(data, false)) {
            Credentials other = Credentials.fromSecret(Map.of("password", new byte[] {'x'}));

            assertThat(repositories.source(SHOP))
                    .isSameAs(repositories.source(new Remote(SHOP.url(), Credentials.fromSecret(Map.of()))))
                    .isNotSameAs(repositories.source(new Remote(SHOP.url(), other)));
        }
    }

    @Test
    void ignoresTheUsersGitConfiguration() throws Exception {
        Files.writeString(data.resolve(".gitconfig"), "[http]\nsslVerify = false\n");
        new Repositories(data, false).close();

        FileBasedConfig config =
                SystemReader.getInstance().openUserConfig(null, FS.detect().setUserHome(data.toFile()));
        config.load();

        assertThat(config.getSections()).isEmpty();
    }

    @Test
    void explainsAnUnknownHost() throws GitException {
        IOException failure = new IOException(new UnknownHostException("git.example"));

        assertThat(RemoteFailures.ofFetch(RemoteAddress.of(SHOP, false)).explain(failure))
                .hasMessageStartingWith("https://git.example/shop.git is unreachable: its host name is unknown.");
    }
}
