package dev.roundtrip.e2e.stories.source;

import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.gitserver.Access;
import dev.roundtrip.e2e.gitserver.ProxyServer;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A corporate proxy and CA bundle. The command line uses the same Git client as the controller. */
class ProxyIT {
    @Story
    void gitIsReachedThroughTheProxyAndTrustedByTheSystemsBundle(Environment env, App plain) throws IOException {
        App secure = env.appOverTls();
        secure.repo().push(configMap("settings", "1"));
        plain.repo().hosted().setPublicAccess(Access.READ_ONLY);
        Path bundle = Folders.write(
                env.folder().resolve("bundle.pem"), "# Ours\n" + secure.repo().caPem());
        Path classes = env.folder().resolve("classes.log");
        try (ProxyServer proxy = new ProxyServer("ada:p@ss")) {
            Command create = env.roundtrip()
                    .env("NO_PROXY", "127.0.0.1")
                    .env("SSL_CERT_FILE", bundle.toString())
                    .with("create", secure.name(), "--target-namespace", secure.namespace())
                    .with("--url", secure.repo().url().replace("127.0.0.1", "git.example"))
                    .with("--state-url", plain.repo().url().replace("127.0.0.1", "git.example"));

            Command.Result refused = create.env("HTTPS_PROXY", "http://ada:hunter2@" + proxy.host())
                    .attempt();
            assertThat(refused.err())
                    .contains("The proxy " + proxy.host(), "407")
                    .doesNotContain("hunter2");
            assertThat(proxy.requests()).as("a wrong password is tried once").hasSize(2);

            String url = "http://ada:p%40ss@" + proxy.host();
            Command.Result checked = create.env("HTTPS_PROXY", url)
                    .env("HTTP_PROXY", url)
                    .env("ROUNDTRIP_JAVA_OPTS", "-Xlog:class+load:file=" + classes)
                    .attempt();
            assertThat(checked.err())
                    .as("the source was read over HTTPS, and the state repository answered over HTTP")
                    .contains("cannot push the state branch", "needs credentials to push");
            assertThat(Files.readAllLines(classes))
                    .as("what HTTP alone loads")
                    .isNotEmpty()
                    .noneMatch(line -> line.contains("org.apache.sshd.client") || line.contains("org.bouncycastle"));
        }
    }
}
