a misplaced field:
  refusal: '.spec.containers[name="b"].replicas: field not declared in schema'
  spec: {containers: [{name: a}, {name: b, replicas: 1}]}
  patch: '[{"op": "remove", "path": "/spec/containers/1/replicas"}]'
a misplaced annotation:
  refusal: '.spec.prometheus.io/scrape: field not declared in schema'
  spec: {prometheus.io/scrape: 'true'}
  patch: '[{"op": "remove", "path": "/spec/prometheus.io~1scrape"}]'
several repeats go from the last to the first:
  refusal: |
    errors:
      .spec.ports: duplicate entries for key [port=1,protocol="TCP"]
      .spec.ports: duplicate entries for key [port=2,protocol="TCP"]
  spec: {ports: [{port: 1}, {port: 1, protocol: UDP}, {port: 1, protocol: TCP}, {port: 2}, {port: 2}]}
  patch: '[{"op": "test", "path": "/spec/ports/4/port", "value": 2}, {"op": "remove", "path": "/spec/ports/4"}, {"op": "test", "path": "/spec/ports/2/port", "value": 1}, {"op": "remove", "path": "/spec/ports/2"}]'
a quote in a name is escaped:
  refusal: ".spec.it's, odd: field not declared in schema"
  spec: {"it's, odd": 1}
  patch: '[{"op": "remove", "path": "/spec/it''''s, odd"}]'
a place that the manifest lacks gives no patch:
  refusal: '.spec.items[oops].a: field not declared in schema'
  spec: {}
