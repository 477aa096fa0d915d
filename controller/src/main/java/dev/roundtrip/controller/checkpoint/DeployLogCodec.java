package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.git.Author;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.writeback.model.Actor;
import dev.roundtrip.writeback.model.CommitAuthors;
import dev.roundtrip.writeback.model.DeployCredit;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON of a {@link DeployLog}. A checkpoint that has none gives the empty one. */
final class DeployLogCodec {
    private DeployLogCodec() {}

    static ObjectNode write(DeployLog log) {
        ObjectNode out = Json.object()
                .put("deployed", log.deployed())
                .put("applied", log.applied())
                .put("source", log.source());
        new TreeMap<>(log.inputs())
                .forEach((id, inputs) ->
                        write(inputs, out.withObjectProperty("inputs").putObject(id)));
        log.attribution().ifPresent(attribution -> {
            ObjectNode json = write(attribution.author(), out.putObject("attribution"))
                    .put("subject", attribution.subject())
                    .put("kind", attribution.credit().kind().name());
            attribution
                    .credit()
                    .coAuthors()
                    .forEach(author ->
                            write(author, json.withArrayProperty("coAuthors").addObject()));
        });
        return out;
    }

    static DeployLog read(JsonNode in) {
        Map<String, SpecInputs> inputs = new HashMap<>();
        in.path("inputs").forEachEntry((id, json) -> inputs.put(id, readInputs(json)));
        return new DeployLog(
                inputs,
                Json.text(in, "deployed"),
                Json.text(in, "applied"),
                Json.text(in, "source"),
                in.optional("attribution")
                        .map(json -> new Attribution(
                                readAuthor(json),
                                Json.text(json, "subject"),
                                new DeployCredit(
                                        DeployCredit.Kind.valueOf(Json.text(json, "kind")),
                                        json.path("coAuthors")
                                                .valueStream()
                                                .map(DeployLogCodec::readAuthor)
                                                .toList()))));
    }

    private static void write(SpecInputs inputs, ObjectNode out) {
        out.put("spec", inputs.spec());
        new TreeMap<>(inputs.named())
                .forEach((key, data) -> new TreeMap<>(data)
                        .forEach(CheckpointCodec.writeKey(
                                        out.withArrayProperty("named").addObject(), key)
                                .putObject("data")::put));
        inputs.secrets().stream().sorted().forEach(out.putArray("secrets")::add);
    }

    private static SpecInputs readInputs(JsonNode in) {
        return new SpecInputs(
                Json.text(in, "spec"),
                in.path("named")
                        .valueStream()
                        .collect(Collectors.toMap(CheckpointCodec::readKey, each -> Json.strings(each.path("data")))),
                in.path("secrets").valueStream().map(JsonNode::asString).collect(Collectors.toSet()));
    }

    private static ObjectNode write(Actor actor, ObjectNode out) {
        Author author = CommitAuthors.gitAuthor(actor);
        return out.put("name", author.name()).put("email", author.email());
    }

    private static Actor readAuthor(JsonNode in) {
        return Actor.of(new Author(Json.text(in, "name"), Json.text(in, "email")));
    }
}
