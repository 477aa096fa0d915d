package dev.roundtrip.e2e.cloud;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.e2e.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** The app in {@code deploy/examples/cloud}, which the manual shows. */
final class Example {
    static final Path FOLDER = Path.of("../deploy/examples/cloud");
    static final Edit FILES = folder -> Folders.copy(FOLDER.resolve("app"), folder.resolve("app"));
    static final String EXTERNAL_NAME = ".metadata.annotations[\"crossplane.io/external-name\"]";

    private Example() {}

    /** Gives an app the example's spec, but for its own repository and namespace. */
    static App configure(App app) throws IOException {
        ObjectNode spec = (ObjectNode)
                Values.yaml(Files.readString(FOLDER.resolve("gitsync.yaml"))).path("spec");
        spec.remove("targetNamespace");
        spec.withObjectProperty("source").remove(List.of("url", "secretRef"));
        return app.configure(spec.toString());
    }

    /** The one object of its kind that the Database has composed. */
    static Resource composed(App app, Kind kind) {
        return app.object(
                kind,
                app.object(Operators.DATABASE, "orders")
                        .at(".spec.crossplane.resourceRefs[kind=\"%s\"].name".formatted(kind.kind())));
    }
}
