an exported object loses the server's fields and gains the namespace:
  in: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: u, resourceVersion: '1', labels: null, annotations: {roundtrip.dev/sync: old}}}
  out: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}
its own namespace stands:
  in: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: own}}
  out: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: own}}
a cluster-scoped object has none:
  namespace: ''
  in: {apiVersion: v1, kind: Namespace, metadata: {name: a, namespace: own}}
  out: {apiVersion: v1, kind: Namespace, metadata: {name: a}}
stringData is folded in and wins:
  in: {apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: eA==, b: "YW\nJj\n"}, stringData: {a: é, c: null}}
  out: {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}, data: {a: w6k=, b: YWJj, c: ''}}
a secret number is refused without being quoted:
  in: {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {pin: 1234}}
  fault: 'the value of .stringData.pin is not a string: quote it'
labels must be a map:
  in: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: [a=b]}}
  fault: '.metadata.labels is not a map: write it as key: value lines'
a repeated variable keeps its last value:
  in: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app, env: [{name: A, value: one}, {name: B}, {name: A, value: two}]}]}}
  out: {apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {containers: [{name: app, env: [{name: B}, {name: A, value: two}]}]}}
  notices: ['Pod shop/a: container app sets the variable A more than once; the last value is used']
an overridden variable that cannot be copied lives on under another name:
  in: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app, env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: A, value: $(A) -x}]}]}}
  out: {apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {containers: [{name: app, env: [{name: ROUNDTRIP_EARLIER_1_A, valueFrom: {secretKeyRef: {name: s, key: k}}}, {name: A, value: $(ROUNDTRIP_EARLIER_1_A) -x}]}]}}
  notices: ['Pod shop/a: container app sets the variable A more than once; the last value is used']
a variable that is overridden only if a key exists is refused:
  in: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app, env: [{name: A, value: a}, {name: A, valueFrom: {secretKeyRef: {name: s, key: k, optional: true}}}]}]}}
  notices: ['Pod shop/a: container app sets the variable A more than once; the last value is used']
  fault: 'container app sets the variable A again from an optional key, and an apply can keep only one of the entries. Remove one, or drop optional: true'
repeated pull secrets, host aliases and finalizers are folded:
  in: {apiVersion: v1, kind: Pod, metadata: {name: a, finalizers: [a/b, a/b]}, spec: {containers: [], imagePullSecrets: [{name: r}, null, {name: r}], hostAliases: [{ip: x, hostnames: [a]}, {ip: z}, {ip: x, hostnames: [b]}]}}
  out: {apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop, finalizers: [a/b]}, spec: {containers: [], imagePullSecrets: [{name: r}], hostAliases: [{ip: x, hostnames: [a, b]}, {ip: z}]}}
