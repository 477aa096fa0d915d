equal objects: {before: {a: [1, {b: 2}]}, after: {a: [1, {b: 2}]}}
a map is compared by its leaves:
  before: {a: 1, b: 1}
  after: {a: 2, m: {k.l/m: 1}}
  changes: [change .a, remove .b, 'add .m["k.l/m"]']
an empty map is a value: {before: {}, after: {m: {}}, changes: [add .m]}
another shape is one change: {before: {a: {b: 1}}, after: {a: [1]}, changes: [change .a]}
plain values make one list: {before: {l: [a, b]}, after: {l: [b, a]}, changes: [change .l]}
items are matched by name:
  before: {l: [{name: p, w: 1}, {name: q}]}
  after: {l: [{name: p, w: 2}, {name: r}]}
  changes: ['remove .l[name="q"]', 'change .l[name="p"].w', 'add .l[name="r"]']
order is a change of its own:
  before: {l: [{name: p}, {name: q, w: 1}]}
  after: {l: [{name: q, w: 2}, {name: p}]}
  changes: ['change .l[name="q"].w', order .l]
a repeated name does not identify:
  before: {l: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]}
  after: {l: [{name: v, mountPath: /a}]}
  changes: ['remove .l[mountPath="/b"]']
swapped weights are not moved items:
  before: {l: [{to: p, w: 1}, {to: q, w: 0}]}
  after: {l: [{to: p, w: 0}, {to: q, w: 1}]}
  changes: ['change .l[to="p"].w', 'change .l[to="q"].w']
a map may identify:
  before: {l: [{to: {host: p}, w: 1}, {to: {host: q}, w: 0}]}
  after: {l: [{to: {host: p}, w: 3}, {to: {host: q}, w: 0}]}
  changes: ['change .l[to={"host":"p"}].w']
two fields may identify together:
  before: {l: [{port: 1, protocol: TCP}, {port: 1, protocol: UDP}, {port: 2, protocol: TCP}]}
  after: {l: [{port: 1, protocol: TCP}, {port: 2, protocol: TCP}]}
  changes: ['remove .l[port=1,protocol="UDP"]']
a field that Git does not spell out does not identify:
  declared: {l: [{to: p}]}
  before: {l: [{id: 7, to: p, w: 1}]}
  after: {l: [{id: 7, to: p, w: 2}]}
  changes: ['change .l[to="p"].w']
items that cannot be told apart make one list:
  before: {l: [{w: 1}, {w: 1}]}
  after: {l: [{w: 1}, {w: 2}]}
  changes: [change .l]
