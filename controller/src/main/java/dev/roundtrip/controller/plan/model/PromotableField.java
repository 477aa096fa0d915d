package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A live value that could be promoted to Git: a kept field, or a hot-fix under a hold.
 *
 * @param object the object that has the value. Its other fields share this tree, so do not edit it
 * @param objection why it should not be promoted, or the empty string
 */
public record PromotableField(JsonNode object, FieldPath path, String objection) {
    /** @param named the path that a user asked for, or {@link FieldPath#ROOT} */
    public static List<PromotableField> of(ObjectState state, FieldPath named, boolean held) {
        if (state.matchesGit()) {
            return List.of();
        }
        ObjectNode values = held ? state.seen().tree() : state.expected();
        List<PromotableField> found = new ArrayList<>();
        for (KeptField kept : state.kept()) {
            String objection = switch (kept.reason()) {
                case REFUSED ->
                    "the API server rejects Git's newer value together with another kept field. Promote or reclaim that field";
                case RIVAL -> named.length() == 0 ? "another deployer wrote it. Name its path to promote it" : "";
                default -> "";
            };
            narrowed(kept.path(), named, values)
                    .forEach(path -> found.add(withObjection(values, path, named, objection)));
        }
        for (Drift drift : held ? state.drift() : List.<Drift>of()) {
            narrowed(drift.path(), named, values).forEach(path -> found.add(withObjection(values, path, named, "")));
        }
        Set<FieldPath> listed = new HashSet<>();
        return found.stream()
                .filter(each -> !isBookkeeping(state.key(), each.path()) && listed.add(each.path()))
                .toList();
    }

    public ObjectKey key() {
        return ObjectKey.of(object);
    }

    /** Absent if the field has been removed. */
    public JsonNode value() {
        return path.get(object);
    }

    /** Inserts a new item where the cluster has it, because reordering a list in a Pod template restarts the Pods. */
    public void writeTo(ObjectNode manifest) {
        boolean isNew = !path.existsIn(manifest);
        path.set(manifest, value());
        if (isNew
                && !value().isMissingNode()
                && path.steps().getLast() instanceof Step.Item item
                && path.parent().get(manifest) instanceof ArrayNode list) {
            JsonNode live = path.parent().get(object);
            IntStream.range(0, list.size() - 1)
                    .filter(i -> sibling(item, list.get(i)).indexIn(live) > item.indexIn(live))
                    .findFirst()
                    .ifPresent(i -> list.insert(i, list.remove(list.size() - 1)));
        }
    }

    private static Step.Item sibling(Step.Item item, JsonNode other) {
        return new Step.Item(
                item.fields().keySet().stream().filter(other::has).collect(Collectors.toMap(name -> name, other::get)));
    }

    private static Stream<FieldPath> narrowed(FieldPath path, FieldPath named, JsonNode values) {
        if (named.covers(path, values)) {
            return Stream.of(path);
        }
        boolean exact = named.existsIn(values);
        return (exact ? Stream.of(named) : named.expand(values).stream()).filter(part -> path.covers(part, values));
    }

    private static PromotableField withObjection(JsonNode values, FieldPath path, FieldPath named, String objection) {
        String reason = objection;
        if (named.length() == 0 && SpecialFields.isExempt(ObjectKey.of(values), path)) {
            reason = "it is a switch that people set in the cluster. Name its path to promote it";
        } else if (named.length() == 0 && isClusterSpecific(values, path)) {
            reason = "it belongs to this one cluster. Name its path to promote it";
        }
        return new PromotableField(values, path, reason);
    }

    private static boolean isClusterSpecific(JsonNode values, FieldPath path) {
        return path.lastField().equals("caBundle")
                || (values.has("aggregationRule") && path.equals(FieldPath.of("rules")))
                || SpecialFields.isTiedToInstance(values, path);
    }

    private static boolean isBookkeeping(ObjectKey key, FieldPath path) {
        return SpecialFields.FINALIZERS.covers(path)
                || SpecialFields.OWNER_REFERENCES.covers(path)
                || path.equals(ObjectHold.PATH)
                || SpecialFields.isRollback(key, path);
    }
}
