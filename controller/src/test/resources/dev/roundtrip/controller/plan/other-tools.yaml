# Played like ownership.yaml.
a console's edit is undone:
  steps: [git: {spec: {a: 1}}, 'Headlamp 0.39.0 (linux': {spec: {a: 2, b: 2}}]
  live: {spec: {a: 1}}
a client library's change stays through other commits:
  steps: [git: {spec: {a: 1, b: 1}}, OpenAPI-Generator: {spec: {a: 2}}, git: {spec: {a: 1, b: 2}}]
  live: {spec: {a: 2, b: 2}}
  kept: [.spec.a by OpenAPI-Generator]
a client library's change gives way to a new value:
  steps: [git: {spec: {a: 1}}, OpenAPI-Generator: {spec: {a: 2}}, git: {spec: {a: 3}}]
  live: {spec: {a: 3}}
adoption does not overwrite what a client library wrote:
  steps: [OpenAPI-Generator: {spec: {a: 2}}, git: {spec: {a: 1}}, git: {spec: {a: 1, b: 1}}]
  live: {spec: {a: 2, b: 1}}
  kept: [.spec.a conflict by OpenAPI-Generator]
a new value ends that conflict:
  steps: [OpenAPI-Generator: {spec: {a: 2}}, git: {spec: {a: 1}}, git: {spec: {a: 3}}]
  live: {spec: {a: 3}}
Rancher's metadata stays, and an edit in its page does not block Git:
  kind: Namespace
  steps:
    - git: {metadata: {labels: {team: a}}}
    - rancher: {metadata: {annotations: {cattle.io/status: ok}, labels: {field.cattle.io/projectId: p}}}
    - agent: {metadata: {annotations: {lifecycle.cattle.io/create.namespace-auth: 'true'}, labels: {team: b}}}
    - git: {metadata: {labels: {team: c}}}
  live:
    metadata:
      annotations: {cattle.io/status: ok, lifecycle.cattle.io/create.namespace-auth: 'true'}
      labels: {field.cattle.io/projectId: p, team: c}
  kept:
    - '.metadata.annotations["cattle.io/status"] by rancher'
    - '.metadata.annotations["lifecycle.cattle.io/create.namespace-auth"] by agent'
    - '.metadata.labels["field.cattle.io/projectId"] by rancher'
OpenShift's restart is not undone:
  steps:
    - git: {spec: {a: 1}}
    - Mozilla: {spec: {restartedAt: now, template: {metadata: {annotations: {openshift.openshift.io/restartedAt: now}}}}}
  live: {spec: {a: 1, template: {metadata: {annotations: {openshift.openshift.io/restartedAt: now}}}}}
  kept: ['.spec.template.metadata.annotations["openshift.openshift.io/restartedAt"] by Mozilla']
Argo CD's Sync and Refresh buttons work, but an edit in its page is undone:
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  steps:
    - git: {spec: {project: a}}
    - argocd-server: {operation: {sync: {revision: r}}, metadata: {annotations: {argocd.argoproj.io/refresh: hard}}, spec: {project: b}}
  live: {operation: {sync: {revision: r}}, metadata: {annotations: {argocd.argoproj.io/refresh: hard}}, spec: {project: a}}
  kept: [.operation.sync.revision by argocd-server, '.metadata.annotations["argocd.argoproj.io/refresh"] by argocd-server']
an automatic sync does not make Argo CD another deployer, and does not come back once it is over:
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  steps:
    - git: {spec: {project: a}}
    - argocd-application-controller: {operation: {sync: {revision: r}}}
    - kubectl-edit: {spec: {project: b}}
    - unknown: {operation: null}
  live: {spec: {project: a}}
Observe mode counts a deployer's later change:
  observing: true
  steps: [argocd-controller: {spec: {a: 1}}, git: {spec: {a: 1}}, argocd-controller: {spec: {a: 7, b: 1}}]
  live: {spec: {a: 7, b: 1}}
  drift: [.spec.a, .spec.b]
Observe mode's count ends when the deployer catches up:
  observing: true
  steps: [helm-controller: {spec: {a: 7, b: 1}}, git: {spec: {a: 1, c: 1}}, helm-controller: {spec: {a: 1, b: null, c: 1}}]
  live: {spec: {a: 1, c: 1}}
bookkeeping is no difference, whenever it is written:
  observing: true
  steps:
    - helm: {spec: {a: 1}, metadata: {labels: {app.kubernetes.io/managed-by: Helm}}}
    - git: {spec: {a: 1}}
    - helm: {metadata: {annotations: {meta.helm.sh/release-name: shop}}}
    - argocd-controller: {metadata: {labels: {app.kubernetes.io/instance: shop}}}
  live:
    spec: {a: 1}
    metadata:
      annotations: {meta.helm.sh/release-name: shop}
      labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: shop}
a chart's own instance label is no bookkeeping:
  observing: true
  steps: [helm: {spec: {a: 1}, metadata: {labels: {app.kubernetes.io/instance: shop}}}, git: {spec: {a: 1}}]
  live: {spec: {a: 1}, metadata: {labels: {app.kubernetes.io/instance: shop}}}
  drift: ['.metadata.labels["app.kubernetes.io/instance"]']
a default that a client-side apply owns is no difference:
  observing: true
  steps:
    - argocd-controller:
        spec: {a: 1, dropped: 1, defaulted: 1}
        metadata: {annotations: &last {kubectl.kubernetes.io/last-applied-configuration: '{"kind": "Thing", "spec": {"a": 1, "dropped": 1}}'}}
    - git: {spec: {a: 1}}
  live: {spec: {a: 1, dropped: 1, defaulted: 1}, metadata: {annotations: *last}}
  drift: [.spec.dropped]
a false or an empty label that only Git has is a difference:
  observing: true
  steps: [argocd-controller: {spec: {a: 1}}, git: {spec: {a: 1, public: false}, metadata: {labels: {edge: ""}}}]
  live: {spec: {a: 1}}
  drift: [.metadata.labels.edge, .spec.public]
what the server allocates for an empty value is no difference:
  observing: true
  kind: Service
  steps:
    - kustomize-controller: {spec: {clusterIP: 10.0.0.1, healthCheckNodePort: 30000, externalName: a}}
    - git: {spec: {clusterIP: "", healthCheckNodePort: 0, externalName: ""}}
  live: {spec: {clusterIP: 10.0.0.1, healthCheckNodePort: 30000, externalName: a}}
  drift: [.spec.externalName]
a deployer's new order is a difference:
  observing: true
  steps: [fleetagent: {spec: {l: [name: b, name: a]}}, git: {spec: {l: [name: a, name: b]}}]
  live: {spec: {l: [name: b, name: a]}}
  drift: [.spec.l]
a Secret's key that the deployer adds later is kept, as adoption would keep it:
  observing: true
  kind: Secret
  steps: [kustomize-controller: {data: {a: eA==}}, git: {data: {a: eA==}}, kustomize-controller: {data: {b: eQ==}}]
  live: {data: {a: eA==, b: eQ==}}
  kept: [.data.b by kustomize-controller]
