# Each tree is a spec. "live" defaults to "was". A row expects the "patch" that it gives, or else an apply of "body" or "git".
a changed value is applied, whoever shares it:
  was: {a: 1}
  git: {a: 2}
  owners: {roundtrip: {"f:a": {}}, kubectl: {"f:a": {}}}
a field that only Roundtrip owns is left to the apply:
  was: {a: 1, probe: {port: 80}}
  live: {a: 1, probe: {port: 80, scheme: HTTP}}
  git: {a: 1}
  owners: {roundtrip: {"f:a": {}, "f:probe": {"f:port": {}}}}
a person's share goes with the field:
  was: {a: 1, b: 2}
  git: {a: 1}
  owners: {roundtrip: {"f:a": {}, "f:b": {}}, kubectl: {"f:b": {}}}
  patch: {a: 1}
  ownersAfter: {roundtrip@v1: {"f:a": {}}}
an operator's share keeps it:
  was: {a: 1, b: 2, c: 3}
  git: {a: 1}
  owners: {roundtrip: {"f:a": {}, "f:b": {}, "f:c": {}}, operator: {"f:b": {}}, kubectl: {"f:c": {}}}
  patch: {a: 1, b: 2}
what admission added and what is kept survive a patch:
  was: {a: 1, labels: {b: x, c: z}}
  live: {a: 1, volumeName: pv, sidecars: [{name: proxy}], labels: {b: x, c: theirs}}
  git: {a: 1, sidecars: [{name: log}]}
  kept: [.spec.labels.c]
  owners: {roundtrip: {"f:a": {}, "f:labels": {"f:b": {}}}, kubectl: {"f:labels": {"f:b": {}, "f:c": {}}}}
  patch: {a: 1, volumeName: pv, sidecars: [{name: proxy}, {name: log}], labels: {c: theirs}}
an operator's field goes in the same write as its parent:
  was: {a: 1, probe: {port: 80}}
  live: {a: 1, probe: {port: 80, timeout: 5}}
  git: {a: 1}
  lapsed: [.spec.probe.timeout]
  owners: {roundtrip: {"f:a": {}, "f:probe": {"f:port": {}}}, operator: {"f:probe": {"f:timeout": {}}}}
  patch: {a: 1}
an operator's item keeps its place among Git's:
  was: {env: [{name: a}, {name: b}, {name: c}]}
  live: {env: [{name: a}, {name: theirs}, {name: b}, {name: c}]}
  git: {env: [{name: c}, {name: a}]}
  kept: ['.spec.env[name="theirs"]']
  owners:
    kubectl: {"f:env": {'k:{"name":"b"}': {".": {}, "f:name": {}}}}
    operator: {"f:env": {'k:{"name":"theirs"}': {".": {}, "f:name": {}}}}
  patch: {env: [{name: c}, {name: a}, {name: theirs}]}
an emptied map would become null:
  was: {limits: {memory: 1}}
  git: {limits: {}}
  owners: {roundtrip: {"f:limits": {"f:memory": {}}}}
  patch: {limits: {}}
a null stands for what admission made of it:
  was: {storageClassName: null, selector: null, size: 1}
  live: {storageClassName: standard, size: 1}
  git: {storageClassName: null, selector: null, size: 2}
  owners: {roundtrip: {"f:storageClassName": {}, "f:selector": {}, "f:size": {}}}
  body: {storageClassName: standard, size: 2}
and so does its absence:
  was: {storageClassName: null, size: 1}
  live: {storageClassName: standard, size: 1}
  git: {size: 1}
  owners: {roundtrip: {"f:storageClassName": {}, "f:size": {}}}
  patch: {storageClassName: standard, size: 1}
  ownersAfter: {roundtrip@v1: {"f:size": {}}}
a new tag is an ordinary change:
  was: {containers: [{name: app, image: "shop:1"}]}
  live: {containers: [{name: app, image: "shop:1", imagePullPolicy: IfNotPresent}]}
  git: {containers: [{name: app, image: "shop:2"}]}
  owners: &image {roundtrip: {"f:containers": {'k:{"name":"app"}': {".": {}, "f:name": {}, "f:image": {}}}}}
unless it is latest:
  was: {containers: [{name: app, image: "shop:1"}]}
  live: {containers: [{name: app, image: "shop:1", imagePullPolicy: IfNotPresent}]}
  git: {containers: [{name: app, image: "shop:latest"}]}
  owners: *image
  patch: {containers: [{name: app, image: "shop:latest"}]}
a pull policy that is no default stays:
  was: {containers: [{name: app, image: "shop:1"}]}
  live: {containers: [{name: app, image: "shop:1", imagePullPolicy: Always}]}
  git: {containers: [{name: app, image: "shop:2"}]}
  owners: *image
an outdated pull policy is no reason to restart Pods:
  was: {replicas: 1, containers: [{name: app, image: shop}]}
  live: {replicas: 1, containers: [{name: app, image: shop, imagePullPolicy: IfNotPresent}]}
  git: {replicas: 2, containers: [{name: app, image: shop}]}
  owners: *image
a kept rolling update is not cleared:
  was: {}
  live: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 3}}}
  git: {strategy: {type: Recreate}}
  kept: [.spec.strategy.rollingUpdate.maxSurge]
  owners: {kubectl: {"f:strategy": {"f:rollingUpdate": {"f:maxSurge": {}}}}}
what the server names is cleared, unless it is somebody's:
  custom: true
  was: {mode: a, size: 1}
  live: {mode: a, size: 1, filled: x, theirs: z, other: w}
  git: {mode: b, size: 1}
  kept: [.spec.theirs]
  refused: [spec.filled, spec.theirs, spec.size]
  owners: {roundtrip: {"f:mode": {}, "f:size": {}}}
  patch: {mode: b, size: 1, theirs: z, other: w}
a Job that gets a parallelism loses its default completions:
  kind: Job
  was: {}
  live: {completions: 1, parallelism: 1}
  git: {parallelism: 2}
  owners: {}
  patch: {parallelism: 2}
entries of a retired version join the current one:
  custom: true
  was: {a: 1}
  live: {a: 1, b: {c: 1}}
  git: {a: 2}
  owners: {roundtrip: {"f:a": {}}, operator@retired: {"f:b": {}}, operator: {"f:b": {"f:c": {}}}}
  patch: {a: 2, b: {c: 1}}
  ownersAfter: {roundtrip@v1: {"f:a": {}}, operator@v1: {"f:b": {".": {}, "f:c": {}}}}
a field that another version has elsewhere goes:
  was: {a: 1, old: 2}
  live: {a: 1, renamed: 2}
  git: {a: 1}
  owners: {roundtrip@v0: {"f:a": {}, "f:old": {}}}
  patch: {a: 1}
unless it may be an operator's:
  was: {a: 1, old: 2}
  live: {a: 1, renamed: 2, alsoRenamed: 3}
  git: {a: 1}
  owners: {roundtrip@v0: {"f:a": {}, "f:old": {}}, operator@v0: {"f:alsoOld": {}}}
what admission put in a list outlives Git's last item:
  was: {a: 1, env: [{name: a}]}
  live: {a: 1, env: [{name: a}, {name: injected}]}
  git: {a: 1}
  owners: {roundtrip: {"f:a": {}, "f:env": {'k:{"name":"a"}': {".": {}, "f:name": {}}}}}
  patch: {a: 1, env: [{name: injected}]}
a list that holds nothing else is left to the apply:
  was: {a: 1, env: [{name: a}]}
  git: {a: 1}
  owners: {roundtrip: {"f:a": {}, "f:env": {'k:{"name":"a"}': {".": {}, "f:name": {}}}}}
a dropped field is patched out while anybody uses another version:
  was: {a: 1, b: 2}
  git: {a: 1}
  owners: {roundtrip: {"f:a": {}, "f:b": {}}, operator@v2: {"f:c": {}}}
  patch: {a: 1}
a person who applied Git's null does not own what the server will put there:
  was: {type: ClusterIP, nodePort: null}
  live: {type: ClusterIP}
  git: {type: NodePort, nodePort: null}
  owners: {roundtrip: {"f:type": {}}, kubectl: {"f:nodePort": {}}}
  patch: {type: NodePort}
  ownersAfter: {roundtrip@v1: {"f:type": {}}}
a StatefulSet gets its default partition only together with its default strategy:
  kind: StatefulSet
  was: {updateStrategy: {rollingUpdate: {partition: 1}}}
  live: {updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}}
  git: {updateStrategy: {}}
  owners: {roundtrip: {"f:updateStrategy": {"f:rollingUpdate": {"f:partition": {}}}}}
  patch: {updateStrategy: {}}
kept items outlive the loss of managedFields:
  was: {a: 1, containers: [{name: app}], ports: [{port: 80}]}
  live: {a: 1, containers: [{name: proxy}, {name: app, tty: true}], ports: [{port: 80, weight: 1}, {port: 81}]}
  git: {containers: [{name: app}], ports: [{port: 80}]}
  kept: ['.spec.containers[name="proxy"]', '.spec.containers[name="app"].tty', '.spec.ports[port=80].weight', '.spec.ports[port=81]']
  owners: {}
  patch: {containers: [{name: proxy}, {name: app, tty: true}], ports: [{port: 80, weight: 1}, {port: 81}]}
a new null does not wipe what is kept below it:
  custom: true
  was: {a: 1}
  live: {a: 1, limits: {cpu: 1}}
  git: {limits: null}
  kept: [.spec.limits.cpu]
  owners: {roundtrip: {"f:a": {}}, operator: {"f:limits": {".": {}, "f:cpu": {}}}}
  body: {}
a kept image is no reason to work its pull policy out again:
  was: {replicas: 1, containers: [{name: app, image: shop}]}
  live: {replicas: 1, containers: [{name: app, image: "shop:1", imagePullPolicy: Always}]}
  git: {replicas: 2, containers: [{name: app}]}
  kept: ['.spec.containers[name="app"].image']
  owners:
    roundtrip: {"f:containers": {'k:{"name":"app"}': {".": {}, "f:name": {}}}}
    operator: {"f:containers": {'k:{"name":"app"}': {"f:image": {}}}}
nor are kept egress rules a reason to enforce them:
  kind: NetworkPolicy
  was: {ingress: [a]}
  live: {ingress: [a], egress: [b], policyTypes: [Ingress]}
  git: {ingress: [c]}
  kept: [.spec.egress]
  owners: {roundtrip: {"f:ingress": {}}, operator: {"f:egress": {}}}
