# The choices of a Pod template, in the form that kinds.yaml describes.
.metadata.annotations: [{a: x}, {a: y, b: z}, {}, null]
.metadata.creationTimestamp: [null]
.spec +:
  - {serviceAccountName: runner}
  - {serviceAccountName: builder}
  - {serviceAccountName: ""}
  - {serviceAccountName: null}
  - {serviceAccount: runner}
  - {serviceAccount: builder}
  - {serviceAccount: runner, serviceAccountName: runner}
.spec.hostNetwork: [true, false]
.spec.dnsPolicy: [Default, ClusterFirst, null]
.spec.nodeSelector: [{disk: ssd}, {disk: ssd, zone: a}, {}, null]
.spec.securityContext: [{runAsUser: 1}, {fsGroup: 2, seccompProfile: {type: RuntimeDefault}}, {seLinuxOptions: {}}, {}, null]
.spec.affinity:
  - {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
  - {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}}]}, nodeAffinity: null}
  - {nodeAffinity: {}}
  - {}
  - null
.spec.tolerations: [[{key: a, operator: Exists}], [{key: b, value: c}, {key: a, operator: Exists}], [], null]
.spec.imagePullSecrets: [[{name: a}], [{name: b}, {name: a}], [{name: a}, {name: b}], [], null]
.spec.hostAliases: [[{ip: 192.0.2.1, hostnames: [a]}], [{ip: 192.0.2.2, hostnames: [a, b]}, {ip: 192.0.2.1}], []]
.spec.volumes:
  - [{name: conf, configMap: {name: settings}}]
  - [{name: conf, secret: {secretName: settings}}]
  - [{name: conf, secret: {secretName: settings, defaultMode: 256}, configMap: null}]
  - [{name: conf}]
  - [{name: conf, emptyDir: {}}]
  - [{name: conf, emptyDir: {medium: Memory}}]
  - [{name: tmp, hostPath: {path: /tmp}}, {name: conf, projected: {sources: [{serviceAccountToken: {path: t}}]}}]
  - [{name: conf, downwardAPI: {items: [{path: n, fieldRef: {fieldPath: metadata.name}}]}}, {name: tmp}]
  - []
  - null
.spec.initContainers:
  - [{name: one, image: "tool:1"}]
  - [{name: one, image: tool}, {name: two, image: "tool:1"}]
  - [{name: two, image: "tool:latest"}, {name: three, image: "tool:1"}, {name: one, image: "tool:1"}]
  - []
  - null
.spec.containers[0].image: ["shop:2", "shop:latest", shop, "registry.example:5000/shop"]
.spec.containers[0].imagePullPolicy: [Always, IfNotPresent, Never, "", null]
.spec.containers[0].args: [[a], [a, b], [], null]
.spec.containers[0].env:
  - [{name: A, value: a}]
  - [{name: A, value: a}, {name: B, value: $(A)}]
  - [{name: B, value: b}, {name: C}, {name: A, value: null}]
  - [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: B, value: ""}]
  - [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]
  - []
  - null
.spec.containers[0].ports:
  - [{containerPort: 80}]
  - [{containerPort: 80, name: http, protocol: TCP}]
  - [{containerPort: 8080, name: http}]
  - [{containerPort: 80, name: http, protocol: UDP}]
  - [{containerPort: 80, name: dns, protocol: UDP}, {containerPort: 80, name: http}]
  - [{containerPort: 80, protocol: null}]
  - [{containerPort: 80, protocol: "", hostPort: 80}]
  - [{containerPort: 80, hostPort: 80}, {containerPort: 80, hostPort: 81}]
  - []
.spec.containers[0].resources: [{limits: {cpu: 1}}, {limits: {memory: 1Gi}, requests: {cpu: 0.5}}, {limits: {}, requests: null}, {}, null]
.spec.containers[0].securityContext: [{capabilities: {drop: [ALL]}}, {capabilities: {}, privileged: false}, {}, null]
.spec.containers[0].livenessProbe:
  - {httpGet: {port: 80}}
  - {httpGet: {port: 80, path: /up, scheme: HTTPS}, periodSeconds: 5}
  - {tcpSocket: {port: 80}, periodSeconds: 10}
  - {exec: {command: [ok]}, httpGet: null}
  - {grpc: {port: 80}}
  - null
.spec.containers[0].lifecycle: [{preStop: {httpGet: {port: 80}}}, {preStop: {exec: {command: [stop]}}}, {}]
