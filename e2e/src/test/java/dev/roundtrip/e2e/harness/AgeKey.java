package dev.roundtrip.e2e.harness;

import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Folders;
import java.nio.file.Path;

/** A key with which the real {@code sops} encrypts a story's files. */
public record AgeKey(String identity, Path folder) {
    public static AgeKey fresh(Environment env) {
        return new AgeKey(Command.of("age-keygen").run(), env.folder());
    }

    /** A key with which the app decrypts. Its Secret has the app's name. */
    public static AgeKey of(App app, Environment env) {
        AgeKey key = fresh(env);
        app.createBesideGitSync(Kind.SECRET, Fixture.secret(app.name(), "team.agekey", key.identity));
        app.configure("decryption: {secretRef: {name: %s}}".formatted(app.name()));
        return key;
    }

    public Edit encrypt(String name, String text, String... options) {
        String recipient =
                Command.of("age-keygen", "-y").reading(identity).run().strip();
        Folders.write(folder.resolve(name), text);
        return Edit.file(
                name,
                Command.of("sops", "encrypt", "--age", recipient)
                        .with(options)
                        .in(folder)
                        .run(name));
    }
}
