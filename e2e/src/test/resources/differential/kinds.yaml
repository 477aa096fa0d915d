# Each kind has a smallest manifest, and choices: a field path with the values that it may take instead. After " +", each
# value's members are added to the map at that path. "pod" is where the choices of pod.yaml go.
Deployment:
  plural: deployments
  pod: .spec.template
  manifest: {apiVersion: apps/v1, spec: {replicas: 0, selector: {matchLabels: {app: web}}}}
  choices:
    .spec.revisionHistoryLimit: [3, 10, null]
    .spec.strategy:
      - {type: Recreate}
      - {type: Recreate, rollingUpdate: null}
      - {type: RollingUpdate}
      - {rollingUpdate: {maxSurge: 2}}
      - {type: RollingUpdate, rollingUpdate: {}}
      - {}
      - null
StatefulSet:
  plural: statefulsets
  pod: .spec.template
  manifest: {apiVersion: apps/v1, spec: {replicas: 0, serviceName: web, selector: {matchLabels: {app: web}}, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  choices:
    .spec.updateStrategy: [{type: OnDelete}, {type: RollingUpdate}, {rollingUpdate: {partition: 1}}, {}]
    .spec.persistentVolumeClaimRetentionPolicy: [{whenScaled: Delete}, {}]
DaemonSet:
  plural: daemonsets
  pod: .spec.template
  manifest: {apiVersion: apps/v1, spec: {selector: {matchLabels: {app: web}}}}
  choices:
    .spec.updateStrategy: [{type: OnDelete}, {type: RollingUpdate}, {rollingUpdate: {maxUnavailable: 2}}, null]
CronJob:
  plural: cronjobs
  pod: .spec.jobTemplate.spec.template
  manifest: {apiVersion: batch/v1, spec: {schedule: 0 0 30 2 *, jobTemplate: {spec: {template: {spec: {restartPolicy: Never}}}}}}
  choices:
    .spec.concurrencyPolicy: [Forbid, Allow]
    .spec.jobTemplate.metadata: [{labels: {a: b}}, {creationTimestamp: null}]
    .spec.jobTemplate.spec.backoffLimit: [0, 6]
Job:
  plural: jobs
  manifest: {apiVersion: batch/v1, spec: {suspend: true, manualSelector: true, selector: {matchLabels: {job: a}}, template: {metadata: {labels: {job: a}}, spec: {restartPolicy: Never, containers: [{name: app, image: "shop:1"}]}}}}
  choices:
    .spec.backoffLimit: [1, 6, null]
ReplicationController:
  plural: replicationcontrollers
  manifest: {apiVersion: v1, spec: {replicas: 0, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "shop:1"}]}}}}
  choices:
    .spec.template.metadata.labels: [{app: shop}, {app: web, tier: front}]
Service:
  plural: services
  manifest: {apiVersion: v1, spec: {ports: [{name: http, port: 80}]}}
  choices:
    .spec +:
      - {type: ClusterIP, clusterIP: ""}
      - {type: NodePort}
      - {type: NodePort, externalTrafficPolicy: Local}
      - {type: LoadBalancer}
      - {type: LoadBalancer, externalTrafficPolicy: Local}
      - {type: LoadBalancer, allocateLoadBalancerNodePorts: false}
      - {type: ExternalName, externalName: shop.example}
      - {externalIPs: [192.0.2.1]}
      - {ipFamilyPolicy: PreferDualStack}
      - {internalTrafficPolicy: Local}
      - {sessionAffinity: ClientIP}
      - {sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}}
    .spec.selector: [{app: web}, {app: web, tier: front}, {}, null]
    .spec.ports:
      - [{name: http, port: 8080}]
      - [{name: http, port: 80, targetPort: web, nodePort: null}]
      - [{name: web, port: 80, protocol: TCP}, {name: http, port: 81}]
      - [{name: http, port: 80, protocol: UDP}]
      - [{name: dns, port: 80, protocol: UDP}, {name: http, port: 80, targetPort: 8080}]
      - [{port: 80, protocol: null}]
HeadlessService:
  plural: services
  manifest: {apiVersion: v1, kind: Service, spec: {clusterIP: None}}
  choices:
    .spec.selector: [{app: web}, {}]
    .spec.ports: [[{port: 80}], [{port: 81, targetPort: 80}], []]
ConfigMap:
  plural: configmaps
  manifest: {apiVersion: v1}
  choices:
    .data: [{a: x}, {a: "x&y", b: z}, {b: null}, {}, null]
    .binaryData: [{c: AAAA}, {}]
Secret:
  plural: secrets
  manifest: {apiVersion: v1}
  choices:
    .stringData: [{a: first-value}, {a: second-value, b: third-value}, {}, null]
    .type: [Opaque]
Ingress:
  plural: ingresses
  manifest: {apiVersion: networking.k8s.io/v1, spec: {rules: [{host: shop.example}]}}
  choices:
    .spec.ingressClassName: [nginx, null]
    .spec.tls: [[{hosts: [shop.example], secretName: tls}], [], null]
    .spec.defaultBackend:
      - {service: {name: web, port: {number: 80}}}
      - {service: {name: web, port: {name: http}}}
      - {resource: {apiGroup: shop.example, kind: Bucket, name: files}}
HorizontalPodAutoscaler:
  plural: horizontalpodautoscalers
  manifest: {apiVersion: autoscaling/v2, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: none}}}
  choices:
    .apiVersion: [autoscaling/v1]
    .spec.minReplicas: [1, 2]
    .spec.targetCPUUtilizationPercentage: [50]
    .spec.metrics:
      - [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}]
      - [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]
      - []
    .spec.behavior:
      - {scaleDown: {stabilizationWindowSeconds: 60}}
      - {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}], selectPolicy: Min}}
      - null
PodDisruptionBudget:
  plural: poddisruptionbudgets
  manifest: {apiVersion: policy/v1, spec: {}}
  choices:
    .spec +: [{minAvailable: 1}, {maxUnavailable: 10%}, {minAvailable: null, maxUnavailable: 1}]
    .spec.selector: [{matchLabels: {app: web}}, {matchExpressions: [{key: app, operator: Exists}]}, {}]
NetworkPolicy:
  plural: networkpolicies
  manifest: {apiVersion: networking.k8s.io/v1, spec: {podSelector: {}}}
  choices:
    .spec.podSelector: [{matchLabels: {app: web}}]
    .spec.policyTypes: [[Egress], [Ingress, Egress], null]
    .spec.ingress: [[{}], [{ports: [{port: 80}]}], []]
    .spec.egress: [[{}], [{ports: [{port: 53, protocol: UDP}]}], null]
Role:
  plural: roles
  manifest: {apiVersion: rbac.authorization.k8s.io/v1}
  choices:
    .rules: [[{apiGroups: [""], resources: [pods], verbs: [get]}], [{apiGroups: [""], resources: [pods], verbs: [get, list]}], [], null]
RoleBinding:
  plural: rolebindings
  manifest: {apiVersion: rbac.authorization.k8s.io/v1, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}
  choices:
    .subjects: [[{kind: User, name: reader}], [{kind: ServiceAccount, name: reader}], [], null]
ServiceAccount:
  plural: serviceaccounts
  manifest: {apiVersion: v1}
  choices:
    .automountServiceAccountToken: [false, null]
    .imagePullSecrets: [[{name: a}], [], null]
    .secrets: [[{name: a}], [{name: b}, {name: a}], []]
Cache:
  plural: caches
  manifest: {spec: {}}
  choices:
    .spec.size: [1, 2, null]
    .spec.note: [text, null]
    .spec.args: [[a], [a, b], [], null]
    .spec.tags: [[a], [b, a], [], null]
    .spec.limits: [{memory: 1Gi}, {memory: 1Gi, cpu: one}, {memory: null}, {}, null]
    .spec.storage: [{disk: {path: /a}}, {disk: {}}, {bucket: {name: b}}, {bucket: {name: b, region: far}, disk: null}, {}, null]
    .spec.ports: [[{port: 1}], [{port: 1, mode: slow}], [{port: 2, note: null}, {port: 1, mode: fast, note: a}], [], null]
    .spec.values: [{a: {b: c}}, {a: {}}, {a: null, d: [null]}, {}, null]
