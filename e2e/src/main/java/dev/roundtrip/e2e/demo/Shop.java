package dev.roundtrip.e2e.demo;

/** The demo's manifests. */
final class Shop {
    static final String AUTOSCALER = """
            apiVersion: autoscaling/v2
            kind: HorizontalPodAutoscaler
            metadata:
              name: web
            spec:
              scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
              minReplicas: 5
              maxReplicas: 10
            """;

    private Shop() {}

    static String web(String image) {
        return """
                apiVersion: apps/v1
                kind: Deployment
                metadata:
                  name: web
                spec:
                  replicas: 2
                  selector:
                    matchLabels: {app: web}
                  template:
                    metadata:
                      labels: {app: web}
                    spec:
                      containers:
                        - name: app
                          image: %s
                """.formatted(image);
    }

    /** The GitSync polls only hourly, which proves that a deploy after a push was triggered by the webhook. */
    static String gitSync(String url, String gitToken, String webhookToken) {
        return """
                apiVersion: v1
                kind: Secret
                metadata: {name: git, namespace: roundtrip-system}
                stringData: {password: "%s"}
                ---
                apiVersion: v1
                kind: Secret
                metadata: {name: webhook, namespace: roundtrip-system}
                stringData: {token: "%s"}
                ---
                apiVersion: roundtrip.dev/v1alpha1
                kind: GitSync
                metadata: {name: shop, namespace: roundtrip-system}
                spec:
                  source: {url: "%s", secretRef: {name: git}, interval: 1h}
                  targetNamespace: shop
                  webhook: {secretRef: {name: webhook}}
                """.formatted(gitToken, webhookToken, url);
    }
}
