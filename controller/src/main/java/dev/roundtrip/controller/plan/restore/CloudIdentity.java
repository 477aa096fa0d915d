package dev.roundtrip.controller.plan.restore;

import dev.roundtrip.controller.health.CloudKinds;
import dev.roundtrip.controller.health.HealthRules;
import dev.roundtrip.controller.plan.model.SpecialFields;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.writeback.read.BadRecordException;
import dev.roundtrip.writeback.read.RecordedObject;
import dev.roundtrip.writeback.secret.SecretDigests;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The fields by which Crossplane and ACK find an existing cloud resource. Without them they create a second one. */
public final class CloudIdentity {
    static final FieldPath EXTERNAL_NAME = SpecialFields.ANNOTATIONS.field("crossplane.io/external-name");
    static final FieldPath ADOPTION_POLICY = SpecialFields.ANNOTATIONS.field("services.k8s.aws/adoption-policy");
    static final FieldPath ADOPTION_FIELDS = SpecialFields.ANNOTATIONS.field("services.k8s.aws/adoption-fields");

    /** Each ACK kind needs different identifier fields from its status or spec, and ignores any extra ones. */
    private static final Pattern IN_STATUS = Pattern.compile("id|arn|.*(ID|Id|ARN|Arn|URL|Identifier)");

    private static final Pattern IN_SPEC = Pattern.compile("name|.*(Name|ID|Id|ARN|Arn|Type|Identifier)");

    private CloudIdentity() {}

    public static boolean isOnRecord(RecordedObject recorded) {
        JsonNode live = recorded.live().tree();
        return CloudKinds.isCustom(recorded.live().key())
                && (!ComposedRef.of(recorded.live()).isEmpty()
                        || EXTERNAL_NAME.existsIn(live)
                        || isBeingCreated(live)
                        || isUnconfirmedByAck(recorded)
                        || ADOPTION_FIELDS.existsIn(live)
                        || !ackIdentifiers(recorded).isEmpty());
    }

    /**
     * The identifying fields that a new object needs, by path.
     *
     * @throws BadRecordException if the record shows that a cloud resource may exist, but not which one
     */
    static Map<FieldPath, JsonNode> of(RecordedObject recorded) {
        Map<FieldPath, JsonNode> fields = new LinkedHashMap<>();
        if (!isOnRecord(recorded)) {
            return fields;
        }
        JsonNode live = recorded.live().tree();
        if (isBeingCreated(live) && !EXTERNAL_NAME.existsIn(live)) {
            throw new BadRecordException(
                    recorded.file(),
                    "shows that creating the resource was started but never confirmed: look for the resource in the cloud, then add its crossplane.io/external-name there or remove crossplane.io/external-create-pending");
        }
        if (isUnconfirmedByAck(recorded) && !ADOPTION_FIELDS.existsIn(live)) {
            throw new BadRecordException(
                    recorded.file(),
                    "shows that creating the resource was started but never confirmed: look for the resource in AWS, then add its services.k8s.aws/adoption-policy and adoption-fields there or remove its finalizer");
        }
        Stream.concat(Stream.of(EXTERNAL_NAME, ADOPTION_POLICY, ADOPTION_FIELDS), ComposedRef.PLACES.stream())
                .filter(place -> place.existsIn(live))
                .forEach(place -> fields.put(place, place.get(live)));
        Map<String, String> identifiers = ackIdentifiers(recorded);
        if (!identifiers.isEmpty()) {
            Json.strings(live.path("spec")).forEach((name, value) -> {
                if (IN_SPEC.matcher(name).matches() && !SecretDigests.occursIn(value)) {
                    identifiers.putIfAbsent(name, value);
                }
            });
            fields.put(ADOPTION_POLICY, Json.string("adopt-or-create"));
            fields.put(ADOPTION_FIELDS, Json.string(Json.print(Json.MAPPER.valueToTree(identifiers))));
        }
        if (fields.values().stream().map(Json::print).anyMatch(SecretDigests::occursIn)) {
            throw new BadRecordException(
                    recorded.file(),
                    "or its status holds a digest in place of a cloud identifier: write the identifier there");
        }
        return fields;
    }

    private static Map<String, String> ackIdentifiers(RecordedObject recorded) {
        Map<String, String> identifiers = new TreeMap<>();
        if (CloudKinds.isAck(recorded.live().key())) {
            identifiers.putAll(Json.strings(recorded.status()));
            identifiers.putIfAbsent("arn", Json.text(recorded.status(), "ackResourceMetadata", "arn"));
            identifiers
                    .entrySet()
                    .removeIf(field -> field.getValue().isEmpty()
                            || !IN_STATUS.matcher(field.getKey()).matches());
        }
        return identifiers;
    }

    /** ACK adds its finalizer just before it creates a resource, and removes it if AWS rejects the request. */
    private static boolean isUnconfirmedByAck(RecordedObject recorded) {
        JsonNode status = recorded.status();
        return CloudKinds.isAck(recorded.live().key())
                && SpecialFields.FINALIZERS
                        .get(recorded.live().tree())
                        .valueStream()
                        .anyMatch(name -> name.asString("").contains(".services.k8s.aws"))
                && ackIdentifiers(recorded).isEmpty()
                && !status.has("ackResourceMetadata")
                && !HealthRules.hasCondition(status, "ACK.ResourceSynced");
    }

    /** The times are RFC 3339 in UTC, and so sort as text. */
    private static boolean isBeingCreated(JsonNode live) {
        JsonNode annotations = SpecialFields.ANNOTATIONS.get(live);
        String pending = Json.text(annotations, "crossplane.io/external-create-pending");
        return Stream.of("succeeded", "failed")
                .allMatch(end -> pending.compareTo(Json.text(annotations, "crossplane.io/external-create-" + end)) > 0);
    }
}
