package dev.roundtrip.e2e.harness;

import static dev.roundtrip.e2e.harness.Edit.file;
import static dev.roundtrip.e2e.harness.Fixture.configMap;
import static dev.roundtrip.e2e.harness.Fixture.deployment;

import java.util.List;

/** Small Helm charts. */
public final class Charts {
    private Charts() {}

    /** The {@code Chart.yaml} of a chart without templates. */
    public static Edit chart(String name, String version) {
        return file("Chart.yaml", "apiVersion: v2\nname: %s\nversion: %s\n".formatted(name, version));
    }

    /** Strings of the object may hold template actions without quotes. */
    public static Edit template(Fixture object) {
        return file("templates/" + object.name() + ".yaml", object.json().toString());
    }

    /**
     * The chart {@code shop}: a Deployment {@code web} of the image {@code shop:VERSION} with the value {@code replicas},
     * and a ConfigMap {@code settings} whose {@code release} is the value {@code colour}.
     */
    public static Edit shop(String version) {
        return Edit.all(List.of(
                chart("shop", version),
                file("values.yaml", "colour: blue\nreplicas: 2\n"),
                template(configMap("settings", "{{ .Values.colour }}")),
                file(
                        "templates/web.yaml",
                        deployment("web", "shop:{{ .Chart.Version }}", 0)
                                .yaml()
                                .replace("replicas: 0", "replicas: {{ .Values.replicas }}"))));
    }
}
