# A step is a commit (git), a change of the surroundings, or a merge patch by the manager that it names.
# What is to be undone is undone after each step.

an operator's change and addition outlast a commit:
  steps: [git: {spec: {a: 1, b: 1}}, op: {spec: {a: 2, c: 2}}, git: {spec: {a: 1, b: 3}}]
  live: {spec: {a: 2, b: 3, c: 2}}
  kept: [.spec.a by op, .spec.c by op]
a kept field outlasts its leaving Git:
  steps: [git: {spec: {a: 1, b: 1}}, op: {spec: {a: 2}}, git: {spec: {b: 1}}]
  live: {spec: {a: 2, b: 1}}
  kept: [.spec.a by op]
only the changed value of an atomic list is kept:
  steps:
    - git: {spec: {l: [{name: p, w: 1}, {name: q, w: 1}]}}
    - op: {spec: {l: [{name: p, w: 5}, {name: q, w: 1}]}}
    - git: {spec: {l: [{name: r}, {name: q, w: 2}, {name: p, w: 1}]}}
  live: {spec: {l: [{name: r}, {name: q, w: 2}, {name: p, w: 5}]}}
  kept: ['.spec.l[name="p"].w by op']
items without a name are matched by their other values:
  steps:
    - git: {spec: {l: [{to: p, w: 100}, {to: q, w: 0}]}}
    - op: {spec: {l: [{to: p, w: 0}, {to: q, w: 100}]}}
    - git: {spec: {l: [{to: q, w: 0}, {to: p, w: 100}]}}
  live: {spec: {l: [{to: q, w: 100}, {to: p, w: 0}]}}
  kept: ['.spec.l[to="p"].w by op', '.spec.l[to="q"].w by op']
an item that may have been renamed is a conflict:
  steps:
    - git: {spec: {l: [{to: p, w: 1}]}}
    - op: {spec: {l: [{to: p, w: 5}]}}
    - git: {spec: {l: [{to: r, w: 1}]}}
  live: {spec: {l: [{to: p, w: 5}]}}
  kept: [.spec.l conflict by op]
an item that an operator added or removed stays so:
  steps:
    - git: {spec: {l: [{name: p}, {name: q}]}}
    - op: {spec: {l: [{name: p}, {name: r}]}}
    - git: {spec: {l: [{name: p, w: 1}, {name: q}]}}
  live: {spec: {l: [{name: p, w: 1}, {name: r}]}}
  kept: ['.spec.l[name="q"] by op', '.spec.l[name="r"] by op']
a list of plain values is merged:
  steps: [git: {spec: {l: [a]}}, op: {spec: {l: [a, o]}}, git: {spec: {l: [g, a]}}]
  live: {spec: {l: [g, a, o]}}
  kept: [.spec.l by op]
a value in a list that both sides changed is a conflict:
  steps: [git: {spec: {l: [a]}}, op: {spec: {l: [o]}}, git: {spec: {l: [g]}}]
  live: {spec: {l: [o]}}
  kept: [.spec.l conflict by op]

a third value is a conflict, and the rest is applied:
  steps: [git: {spec: {a: 1, b: 1}}, op: {spec: {a: 2}}, git: {spec: {a: 3, b: 3}}]
  live: {spec: {a: 2, b: 3}}
  kept: [.spec.a conflict by op]
a conflict outlasts further writes and commits:
  steps: [git: {spec: {a: 1}}, op: {spec: {a: 2}}, git: {spec: {a: 3}}, op: {spec: {a: 4}}, git: {spec: {a: 3, b: 1}}]
  live: {spec: {a: 4, b: 1}}
  kept: [.spec.a conflict by op]
taking the commit back ends the conflict but not the keeping:
  steps: [git: {spec: {a: 1}}, op: {spec: {a: 2}}, git: {spec: {a: 3}}, git: {spec: {a: 1}}]
  live: {spec: {a: 2}}
  kept: [.spec.a by op]

Git wins what it first declares, except replicas:
  steps: [git: {spec: {b: 1}}, op: {spec: {a: 2, replicas: 2}}, git: {spec: {a: 3, b: 1, replicas: 3}}]
  live: {spec: {a: 3, b: 1, replicas: 2}}
  kept: [.spec.replicas conflict by op]
what Git does not declare of an operator's item is still kept:
  steps:
    - git: {spec: {l: [{name: p}]}}
    - op: {spec: {l: [{name: p}, {name: q, a: 1, id: 7}]}}
    - git: {spec: {l: [{name: p}, {name: q, a: 2}]}}
  live: {spec: {l: [{name: p}, {name: q, a: 2, id: 7}]}}
  kept: ['.spec.l[name="q"].id by op']

Git decides again once it has caught up:
  steps: [git: {spec: {a: 1}}, op: {spec: {a: 2}}, git: {spec: {a: 2}}, git: {spec: {a: 3}}]
  live: {spec: {a: 3}}
Git decides again once the operator has come round:
  steps: [git: {spec: {a: 1}}, op: {spec: {a: 2}}, git: {spec: {a: 3}}, op: {spec: {a: 3}}, git: {spec: {a: 4}}]
  live: {spec: {a: 4}}
a field that is given up returns to Git's value:
  steps: [git: {spec: {a: 1, z: 0}}, op: {spec: {a: 2, c: 2, z: 2}}, op: {spec: {a: null, c: null, z: null}}]
  live: {spec: {a: 1, z: 0}}
a kept field goes with its parent:
  steps: [git: {spec: {b: 1, m: {a: 1}}}, op: {spec: {m: {a: 2, c: 2}}}, git: {spec: {b: 1}}]
  live: {spec: {b: 1}}
labels are no parent in that sense:
  steps: [git: {metadata: {labels: {a: g}}}, op: {metadata: {labels: {b: o}}}, git: {spec: {b: 1}}]
  live: {metadata: {labels: {b: o}}, spec: {b: 1}}
  kept: [.metadata.labels.b by op]
restoring a kept field does not end keeping:
  steps: [git: {spec: {a: 1}}, op: {spec: {a: 2, c: 2}}, kubectl: {spec: {a: 9, c: 9}}, git: {spec: {a: 1, b: 1}}]
  live: {spec: {a: 2, b: 1, c: 2}}
  kept: [.spec.a by op, .spec.c by op]

an autoscaled count is never written and never a conflict:
  steps:
    - git: {spec: {replicas: 1}}
    - autoscaler: {name: HPA/it}
    - kube-controller-manager: {spec: {replicas: 5}}
    - git: {spec: {replicas: 2}}
  live: {spec: {replicas: 5}}
  kept: [.spec.replicas by HPA/it]
an autoscaled count is not reset when it leaves Git:
  steps: [git: {spec: {replicas: 4, a: 1}}, autoscaler: {name: HPA/it}, git: {spec: {a: 1}}, git: {spec: {a: 2}}]
  live: {spec: {a: 2, replicas: 4}}
  kept: [.spec.replicas by HPA/it]
beside an autoscaler only scaling to zero by hand is undone:
  steps:
    - git: {spec: {replicas: 1}}
    - autoscaler: {name: HPA/it}
    - kubectl: {spec: {replicas: 6}}
    - kubectl: {spec: {replicas: 0}}
  live: {spec: {replicas: 6}}
  kept: [.spec.replicas by kubectl]
Git's count returns when the autoscaler is gone:
  steps: [git: {spec: {replicas: 1}}, autoscaler: {name: HPA/it}, keda: {spec: {replicas: 5}}, autoscaler: null]
  live: {spec: {replicas: 1}}
a count with no manager is the HPA's if it wants that many:
  steps: [git: {spec: {a: 1}}, autoscaler: {name: HPA/it, desired: 5}, unknown: {spec: {replicas: 5}}]
  live: {spec: {a: 1, replicas: 5}}
  kept: [.spec.replicas by HPA/it]
any other count with no manager is not guessed at:
  steps: [git: {spec: {a: 1}}, autoscaler: {name: HPA/it, desired: 5}, unknown: {spec: {replicas: 6}}]
  live: {spec: {a: 1, replicas: 6}}
  kept: [.spec.replicas by unknown]
KEDA may scale to zero with no manager:
  steps: [git: {spec: {replicas: 1}}, autoscaler: {name: ScaledObject/it, keda: true}, unknown: {spec: {replicas: 0}}]
  live: {spec: {replicas: 0}}
  kept: [.spec.replicas by unknown]

changes and additions by hand are undone and leave no shell:
  steps: [git: {spec: {a: 1}}, k9s: {metadata: {labels: {a: b}}, spec: {a: 2, m: {c: 2}}}]
  live: {spec: {a: 1}}
an edit inside an operator's list goes back to the operator's value:
  steps:
    - git: {spec: {l: [{name: p, w: 1}, {name: q}]}}
    - op: {spec: {l: [{name: p, w: 5}, {name: q}]}}
    - kubectl-edit: {spec: {l: [{name: r}, {name: p, w: 9}]}}
  live: {spec: {l: [{name: p, w: 5}, {name: q}]}}
  kept: ['.spec.l[name="p"].w by op']
a declared field's removal is undone, however empty it was:
  steps: [git: {spec: {a: 1, e: '', f: false, l: []}}, op: {spec: {a: null, e: null, f: null, l: null}}]
  live: {spec: {a: 1, e: '', f: false, l: []}}
a change with no manager is undone only on a declared field:
  steps: [git: {spec: {a: 1, b: 1}}, unknown: {spec: {a: 2, c: 2}}]
  live: {spec: {a: 1, b: 1, c: 2}}
a deleted object returns with its kept fields, but not its finalizers:
  steps: [git: {spec: {a: 1}}, op: {metadata: {finalizers: [f]}, spec: {a: 2}}, deleted: true, git: {spec: {a: 1, b: 1}}]
  live: {spec: {a: 2, b: 1}}
  kept: [.spec.a by op]
what admission rewrites is neither drift nor kept:
  steps: [git: {spec: {a: plain}}, admission: {spec: {a: mirrored, c: default}}]
  live: {spec: {a: mirrored, c: default}}

placeholders are never a conflict:
  steps:
    - git: {spec: {caBundle: Cg==, host: ''}}
    - op: {spec: {caBundle: real, host: db}}
    - git: {spec: {caBundle: other, host: ''}}
  live: {spec: {caBundle: real, host: db}}
  kept: [.spec.caBundle by op, .spec.host by op]
a person may fill an empty Secret value:
  kind: Secret
  steps: [git: {data: {a: '', b: Zw==}}, kubectl-edit: {data: {a: bWU=, b: bWU=}}, git: {data: {a: '', b: aA==}}]
  live: {data: {a: bWU=, b: aA==}}
  kept: [.data.a by kubectl-edit]
a person may not fill any other placeholder:
  kind: ConfigMap
  steps: [git: {data: {a: ''}}, kubectl-edit: {data: {a: mine}}]
  live: {data: {a: ''}}

adoption lets Git win except over an operator:
  steps: [kubectl-create: {spec: {a: 1, b: 1, c: 1}}, op: {spec: {b: 2, d: 2}}, git: {spec: {a: 3, b: 3}}]
  live: {spec: {a: 3, b: 2, c: 1, d: 2}}
  kept: [.spec.b conflict by op, .spec.c by kubectl-create, .spec.d by op]
adoption does not merge an operator's list away:
  steps: [op: {spec: {l: [a, o]}}, git: {spec: {l: [a]}}, git: {spec: {l: [a, g]}}]
  live: {spec: {l: [a, o]}}
  kept: [.spec.l conflict by op]
another deployer is not fought, and stops all undoing:
  steps: [git: {spec: {a: 1, b: 1}}, argocd-controller: {spec: {a: 2}}, kubectl: {spec: {b: 2}}]
  live: {spec: {a: 2, b: 2}}
  kept: [.spec.a by argocd-controller]
  drift: [.spec.b]
Observe mode reports what Apply would change, whoever wrote it:
  observing: true
  steps: [kustomize-controller: {spec: {a: 2, b: 1}}, git: {spec: {a: 1, b: 1}}, kubectl: {spec: {b: 2}}]
  live: {spec: {a: 2, b: 2}}
  drift: [.spec.a, .spec.b]
switches and finalizers are never undone:
  steps:
    - git: {spec: {a: 1}}
    - kubectl: {metadata: {finalizers: [f], annotations: {crossplane.io/paused: 'true'}}, spec: {paused: true}}
    - git: {spec: {a: 2}}
  live: {metadata: {finalizers: [f], annotations: {crossplane.io/paused: 'true'}}, spec: {a: 2, paused: true}}
  kept: ['.metadata.annotations["crossplane.io/paused"] by kubectl', .metadata.finalizers by kubectl, .spec.paused by kubectl]
