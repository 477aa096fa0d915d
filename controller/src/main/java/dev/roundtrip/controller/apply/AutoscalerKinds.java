package dev.roundtrip.controller.apply;

import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.health.CloudKinds;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which kinds are autoscalers, and which kinds they can scale. */
public final class AutoscalerKinds {
    private AutoscalerKinds() {}

    public static List<ApiResource> in(ServedKinds kinds) {
        return Stream.of(
                        kinds.nearest("autoscaling", "HorizontalPodAutoscaler", "autoscaling/v2"),
                        kinds.nearest("keda.sh", "ScaledObject", "keda.sh/v1alpha1"))
                .flatMap(Optional::stream)
                .toList();
    }

    public static boolean canScale(ApiResource resource) {
        return resource.namespaced()
                && (resource.group().equals("apps")
                        || resource.kind().equals("ReplicationController")
                        || CloudKinds.isCustom(resource.group()));
    }
}
