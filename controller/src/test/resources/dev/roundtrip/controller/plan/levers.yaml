# The steps are those of ownership.yaml. The clock starts at midnight.

Keep keeps an edit by hand through commits:
  steps: [rules: [{path: .spec.a, policy: KEEP}], git: {spec: {a: 1, b: 1}}, kubectl: {spec: {a: 2, b: 2}}, git: {spec: {a: 3, b: 1}}]
  live: {spec: {a: 2, b: 1}}
  kept: [.spec.a by kubectl]
Keep lets Git only seed:
  steps: [rules: [{path: .spec.a, policy: KEEP}], git: {spec: {a: 1}}, git: {spec: {a: 2}}]
  live: {spec: {a: 1}}
  kept: [.spec.a by roundtrip]
Keep settles a standing conflict:
  steps: [git: {spec: {a: 1}}, op: {spec: {a: 2}}, git: {spec: {a: 3}}, rules: [{policy: KEEP}]]
  live: {spec: {a: 2}}
  kept: [.spec.a by op]
an edit is undone when its Keep rule goes:
  steps: [rules: [{policy: KEEP}], git: {spec: {a: 1}}, kubectl: {spec: {a: 2}}, rules: []]
  live: {spec: {a: 1}}
Keep covers drift that came before it:
  observing: true
  steps: [helm-controller: {spec: {a: 1}}, git: {spec: {a: 1}}, kubectl: {spec: {a: 2}}, rules: [{policy: KEEP}]]
  live: {spec: {a: 2}}
  kept: [.spec.a by kubectl]
Revert undoes only the manager that it names:
  steps: [rules: [{manager: 'bad-*', policy: REVERT}], git: {spec: {a: 1}}, op: {spec: {b: 2}}, bad-op: {spec: {a: 3, b: 3, c: 3}}]
  live: {spec: {a: 1, b: 2}}
  kept: [.spec.b by op]
Revert takes back what was kept before it:
  steps: [git: {spec: {a: 1}}, op: {spec: {a: 2}}, rules: [{policy: REVERT}]]
  live: {spec: {a: 1}}
Revert overrules an autoscaler:
  steps:
    - rules: [{path: .spec.replicas, policy: REVERT}]
    - git: {spec: {replicas: 1}}
    - autoscaler: {name: HPA/it}
    - kube-controller-manager: {spec: {replicas: 5}}
    - git: {spec: {replicas: 2}}
  live: {spec: {replicas: 2}}
Latest with a path keeps an edit until Git changes that field:
  steps: [rules: [{path: .spec, policy: LATEST}], git: {spec: {a: 1, b: 1}}, kubectl: {spec: {a: 2, b: 2}}, git: {spec: {a: 3, b: 1}}]
  live: {spec: {a: 3, b: 2}}
  kept: [.spec.b by kubectl]
Latest for everything still undoes edits by hand:
  steps:
    - rules: [{policy: LATEST}]
    - git: {spec: {a: 1, b: 1, c: 1}}
    - op: {spec: {a: 2, b: 2}}
    - kubectl: {spec: {c: 2}}
    - git: {spec: {a: 3, b: 1, c: 1}}
  live: {spec: {a: 3, b: 2, c: 1}}
  kept: [.spec.b by op]
the first rule that matches wins:
  steps:
    - rules: [{kind: Other, policy: REVERT}, {name: other, policy: REVERT}, {path: '.spec.l[*].w', policy: KEEP}, {policy: REVERT}]
    - git: {spec: {l: [{name: p, v: 1, w: 1}]}}
    - op: {spec: {l: [{name: p, v: 2, w: 2}]}}
  live: {spec: {l: [{name: p, v: 1, w: 2}]}}
  kept: ['.spec.l[name="p"].w by op']

reclaim without a path leaves additions and placeholders:
  steps: [git: {spec: {a: 1, host: ''}}, op: {spec: {a: 2, host: db, id: 7}}, reclaim: null]
  live: {spec: {a: 1, host: db, id: 7}}
  kept: [.spec.host by op, .spec.id by op]
reclaim with a path takes all below it, once:
  steps: [git: {spec: {a: 1}}, op: {spec: {a: 2, id: 7}}, reclaim: .spec, op: {spec: {a: 3}}]
  live: {spec: {a: 3}}
  kept: [.spec.a by op]

a hold outlasts a commit to the same field:
  steps:
    - git: {spec: {a: 1, b: 1}}
    - kubectl: &hold {metadata: {annotations: {roundtrip.dev/hold-until: '2030-01-01T02:00:00Z'}}}
    - kubectl: {spec: {a: 2}}
    - git: {spec: {a: 3, b: 3}}
  live: {<<: *hold, spec: {a: 2, b: 3}}
  kept: ['.metadata.annotations["roundtrip.dev/hold-until"] by kubectl']
  drift: [.spec.a]
a hold runs out to the newest commit:
  steps: [git: {spec: {a: 1}}, kubectl: *hold, kubectl: {spec: {a: 2}}, git: {spec: {a: 3}}, hours: 3]
  live: {spec: {a: 3}}
a hold ends when Git catches up:
  steps: [git: {spec: {a: 1}}, kubectl: *hold, kubectl: {spec: {a: 2}}, git: {spec: {a: 2}}]
  live: {spec: {a: 2}}
an edit does not ride along in an operator's write to the same list:
  steps: [git: {spec: {l: [a]}}, kubectl: *hold, kubectl: {spec: {l: [a, hand]}}, op: {spec: {l: [a, hand, o]}}, hours: 3]
  live: {spec: {l: [a, o]}}
  kept: [.spec.l by op]
a list that an operator replaces after an edit is the operator's:
  steps: [git: {spec: {l: [a]}}, kubectl: *hold, kubectl: {spec: {l: [a, hand]}}, op: {spec: {l: [o]}}, hours: 3]
  live: {spec: {l: [o]}}
  kept: [.spec.l by op]
