# Each row is about shop/main, of the row's kind. `git` is what is rendered now. On record are `desired` (by default the
# same), `live`, `changes`, `status` and the live files of `others`. A restore then creates `first` and `created`, or `waits`.

only kept fields are carried:
  git: {spec: {a: 1, b: 1, c: 1}}
  live: {spec: {a: 2, b: 2, c: 2, d: 2, defaulted: true}}
  changes:
  - {path: .spec.a, by: tuner, declared: 1, live: 2, outcome: kept}
  - {path: .spec.b, by: kubectl-edit, declared: 1, live: 2, outcome: undone}
  - {path: .spec.c, by: kubectl-edit, declared: 1, live: 2, outcome: held}
  - {path: .spec.d, by: tuner, declared: null, live: 2, outcome: kept}
  created: {spec: {a: 2, b: 1, c: 1, d: 2}}

Git has moved on since the record:
  git: {spec: {size: 3, zone: b, tier: gold}}
  desired: {spec: {size: 1, tier: tin}}
  live: {spec: {size: 2, zone: a, tier: tin}}
  changes:
  - {path: .spec.size, by: tuner, declared: 1, live: 2, outcome: kept}
  - {path: .spec.zone, by: provider, declared: null, live: a, outcome: kept}
  created: {spec: {size: 2, zone: b, tier: gold}}
  conflicts: [.spec.size]

a conflict still stands:
  git: {spec: {size: 3}}
  live: {spec: {size: 2}}
  changes: [{path: .spec.size, by: tuner, declared: 3, live: 2, outcome: conflict}]
  created: {spec: {size: 2}}
  conflicts: [.spec.size]

nothing tied to the old cluster, no digest, and nothing that names or steers the object:
  kind: v1 Service
  git: {spec: {type: NodePort}}
  live: {}
  changes:
  - {path: .spec.clusterIP, by: allocator, live: 10.96.0.9, outcome: kept}
  - {path: .spec.ports, by: allocator, live: [{port: 80, nodePort: 30080}], outcome: kept}
  - {path: .metadata.finalizers, by: balancer, live: [example.test/hold], outcome: kept}
  - {path: .metadata.ownerReferences, by: balancer, live: [{uid: "1"}], outcome: kept}
  - {path: .metadata.namespace, by: balancer, live: kube-system, outcome: kept}
  - {path: .metadata, by: balancer, live: {name: other}, outcome: kept}
  - {path: .kind, by: balancer, live: Secret, outcome: kept}
  - {path: '.metadata.annotations["roundtrip.dev/prune"]', by: balancer, live: "true", outcome: kept}
  - {path: .metadata.annotations.token, by: balancer, live: "redacted:0123456789abcdef", outcome: kept}
  - {path: .metadata.annotations.pool, by: balancer, live: blue, outcome: kept}
  created: {metadata: {annotations: {pool: blue}}, spec: {type: NodePort, ports: [{port: 80}]}}

no bound volume:
  kind: v1 PersistentVolumeClaim
  git: {spec: {storageClassName: fast}}
  live: {}
  changes: [{path: .spec.volumeName, by: kube-controller-manager, live: pvc-1, outcome: kept}]
  created: {spec: {storageClassName: fast}}

an external name is carried even if it is not listed as kept:
  git: {spec: {forProvider: {region: north}}}
  live: {metadata: {annotations: {crossplane.io/external-name: net-1}}}
  created: {metadata: {annotations: {crossplane.io/external-name: net-1}}, spec: {forProvider: {region: north}}}

composed resources come first, without what tied them to their composite:
  live: &composite {spec: {crossplane: {resourceRefs: [
    {apiVersion: example.test/v1, kind: Disk, name: a, namespace: kube-system},
    {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: a},
    {apiVersion: example.test/v1, kind: Route, name: a}]}}}
  others:
  - apiVersion: example.test/v1
    kind: Disk
    metadata:
      name: a
      namespace: shop
      annotations:
        crossplane.io/external-name: vol-1
        crossplane.io/external-create-pending: "2026-01-01T10:00:00Z"
        crossplane.io/external-create-succeeded: "2026-01-01T10:00:00Z"
      finalizers: [finalizer.managedresource.crossplane.io]
      ownerReferences: [{kind: Thing, name: main, uid: "1"}]
    spec: {forProvider: {size: 1, password: "redacted:0123456789abcdef"}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a, namespace: shop}}
  - {apiVersion: example.test/v1, kind: Route, metadata: {name: a, namespace: shop}}
  first:
  - apiVersion: example.test/v1
    kind: Disk
    metadata: {name: a, namespace: shop, annotations: {crossplane.io/external-name: vol-1}}
    spec: {forProvider: {size: 1}}
  created: *composite

another project's resourceRef is no claim:
  git: &binding {spec: {resourceRef: {apiVersion: example.test/v1, kind: Project, name: a}}}
  live: *binding
  created: *binding

ACK's identifiers become adoption annotations:
  kind: ec2.services.k8s.aws/v1alpha1 FlowLog
  git: &log {spec: {resourceID: vpc-1, logFormat: plain}}
  live: *log
  status: {health: Healthy, status: {flowLogID: fl-1, state: active, ackResourceMetadata: {arn: "arn:aws:ec2:fl-1"}}}
  created:
    <<: *log
    metadata:
      annotations:
        services.k8s.aws/adoption-policy: adopt-or-create
        services.k8s.aws/adoption-fields: '{"arn":"arn:aws:ec2:fl-1","flowLogID":"fl-1","resourceID":"vpc-1"}'

a second restore goes by the status, not by the first one's annotations:
  kind: ec2.services.k8s.aws/v1alpha1 VPC
  live: {metadata: {annotations: {services.k8s.aws/adopted: "true", services.k8s.aws/adoption-fields: '{"vpcID":"vpc-1"}'}}}
  changes:
  - {path: '.metadata.annotations["services.k8s.aws/adopted"]', by: controller, live: "true", outcome: kept}
  - {path: '.metadata.annotations["services.k8s.aws/adoption-fields"]', by: roundtrip-restore, live: '{"vpcID":"vpc-1"}', outcome: kept}
  status: {health: Healthy, status: {vpcID: vpc-2}}
  created:
    metadata:
      annotations: {services.k8s.aws/adoption-policy: adopt-or-create, services.k8s.aws/adoption-fields: '{"vpcID":"vpc-2"}'}

Git may forbid ACK to create:
  kind: ec2.services.k8s.aws/v1alpha1 VPC
  git: {metadata: {annotations: {services.k8s.aws/adoption-policy: adopt}}}
  desired: {}
  live: {}
  status: {health: Healthy, status: {vpcID: vpc-1}}
  created:
    metadata:
      annotations: {services.k8s.aws/adoption-policy: adopt, services.k8s.aws/adoption-fields: '{"vpcID":"vpc-1"}'}

a provider's creation that was never confirmed:
  live: {metadata: {annotations: {crossplane.io/external-create-pending: "2026-01-01T10:00:00Z"}}}
  waits: [app/live/shop/thing.example.test/main.yaml, never confirmed]

ACK's creation that was never confirmed:
  kind: ec2.services.k8s.aws/v1alpha1 VPC
  live: {metadata: {finalizers: [finalizers.ec2.services.k8s.aws/VPC]}}
  waits: [app/live/shop/vpc.ec2.services.k8s.aws/main.yaml, never confirmed]

a redacted identifier:
  live: {metadata: {annotations: {crossplane.io/external-name: "redacted:0123456789abcdef"}}}
  waits: [main.yaml, digest]

a composed resource that is not on record:
  live: *composite
  waits: [main.yaml, Disk a, not on record]

a live file of another object:
  live: "{apiVersion: v1, kind: Secret, metadata: {name: main, namespace: shop}}"
  waits: [app/live/, is not a manifest of]

an empty live file:
  live: ""
  waits: [app/live/, is not a manifest of]

a live file that has been deleted:
  status: {health: Healthy}
  waits: [app/live/, is missing]

changes that are no list:
  live: {}
  changes: {path: .spec.a}
  waits: [app/changes/, is not a list]

a change without its value:
  live: {}
  changes: [{path: .spec.a, by: tuner, outcome: kept}]
  waits: [app/changes/, lacks]

a change with a broken path:
  live: {}
  changes: [{path: ".spec[", by: tuner, live: 1, outcome: kept}]
  waits: [app/changes/, not a field path]

a status that is no status:
  live: {}
  status: [1]
  waits: [app/status/]
