# Objects and field sets are given from spec down. Kept fields are those of the operator op.

an object that Roundtrip applied needs none:
  git: {a: 1}
  live: {a: 1, b: 1}
  kept: [.spec.b]
  before: {roundtrip Apply: {"f:a": {}}, op Update: {"f:b": {}}}
an earlier deployer's fields pass on, except the kept:
  adopting: true
  git: {a: 1}
  live: {a: 1, b: 1, replicas: 3}
  kept: [.spec.replicas]
  before: {helm Update: {"f:a": {}, "f:b": {}, "f:replicas": {}}}
  after: {helm Update: {"f:replicas": {}}, roundtrip Apply: {"f:a": {}, "f:b": {}}}
a person gives up only what Git declares, and an operator nothing:
  adopting: true
  git: {a: 1, c: 1}
  live: {a: 1, b: 1, c: 1}
  before: {kubectl-create Update: {"f:a": {}, "f:b": {}}, op Update: {"f:c": {}}}
  after: {kubectl-create Update: {"f:b": {}}, op Update: {"f:c": {}}, roundtrip Apply: {"f:a": {}}}
an undo's declared fields are absorbed, and its kept ones go back to their manager:
  git: {a: 1}
  live: {a: 1, b: 1, default: 1}
  kept: [.spec.b]
  before: {roundtrip Update: {"f:a": {}, "f:b": {}, "f:default": {}}}
  after: {roundtrip Apply: {"f:a": {}}, op Update: {"f:b": {}}}
a restored field goes back to an operator that applies:
  applies: true
  git: {a: 1}
  live: {a: 1, l: [{name: p, w: 1}]}
  kept: ['.spec.l[name="p"]']
  before:
    roundtrip Apply: {"f:a": {}}
    op Apply: {"f:l": {'k:{"name":"p"}': {".": {}, "f:name": {}}}}
    roundtrip Update: {"f:l": {'k:{"name":"p"}': {"f:w": {}}}}
  after:
    roundtrip Apply: {"f:a": {}}
    op Apply: {"f:l": {'k:{"name":"p"}': {".": {}, "f:name": {}, "f:w": {}}}}
so does one that came back with a deleted object:
  applies: true
  git: {a: 1}
  live: {a: 1, b: 1}
  kept: [.spec.b]
  before: {roundtrip Apply: {"f:a": {}, "f:b": {}}}
  after: {roundtrip Apply: {"f:a": {}}, op Apply: {"f:b": {}}}
an atomic list that Git declares stays with the deploy that merged it:
  applies: true
  git: {l: [{name: p, w: 0}]}
  live: {l: [{name: p, w: 1}]}
  kept: ['.spec.l[name="p"].w']
  before: {roundtrip Apply: {"f:l": {}}}
