package dev.roundtrip.renderer.seed;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.template.Bytewise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A run's objects, while deployed values are put into them. Texts are {@link Bytewise}, and a Secret's are decoded. */
final class Draft {
    final Run run;
    private final Map<Integer, ObjectNode> trees = new HashMap<>();

    Draft(Run run) {
        this.run = run;
    }

    ObjectNode tree(int object) {
        return trees.computeIfAbsent(object, _ -> run.manifest(object).tree());
    }

    /** The key of a Secret that lies at a place, or the empty string. */
    String secretKey(Run.Place place) {
        return run.manifest(place.object()).key().isSecret() ? SecretBytes.keyAt(place.path()) : "";
    }

    String get(Run.Place place) {
        return valueIn(tree(place.object()), place);
    }

    /** What another copy of the object has at a place, or the empty string. List items that have a name go by it. */
    String valueIn(JsonNode object, Run.Place place) {
        if (!secretKey(place).isEmpty()) {
            return SecretBytes.of(object).getOrDefault(secretKey(place), "");
        }
        JsonNode mine = tree(place.object());
        JsonNode theirs = object;
        for (Step step : place.path().steps()) {
            mine = step.from(mine);
            boolean named = step instanceof Step.Index && mine.path("name").isString();
            theirs = (named ? new Step.Item(Map.of("name", mine.path("name"))) : step).from(theirs);
        }
        return theirs.isContainer() ? "" : Bytewise.of(theirs.asString(""));
    }

    /** The value that another run wrote at a place as {@code written}. */
    String read(Run.Place place, String written) {
        boolean encoded = !secretKey(place).isEmpty() && place.path().parent().equals(FieldPath.of("data"));
        return encoded ? Bytewise.decode(written) : Bytewise.of(written);
    }

    void set(SecretKey key, String value) {
        SecretBytes.set(tree(key.object()), key.name(), value);
    }

    void set(Run.Place place, String value) {
        ObjectNode tree = tree(place.object());
        if (!secretKey(place).isEmpty()) {
            SecretBytes.set(tree, secretKey(place), value);
        } else if (place.path().get(tree).isNumber() && value.matches("-?[1-9]\\d{0,17}|0")) {
            place.path().set(tree, Json.parse(value));
        } else {
            place.path().set(tree, Json.string(Bytewise.text(value)));
        }
    }

    Run result() {
        List<Run.Printed> objects = new ArrayList<>(run.objects());
        trees.forEach((object, tree) -> objects.set(
                object, new Run.Printed(Manifest.of(tree), objects.get(object).origin())));
        return new Run(objects, run.log());
    }
}
