decimal quantities: {git: {limits: {cpu: 0.5}}, live: {limits: {cpu: 500m}}, is: equivalent}
binary quantities: {git: {requests: {memory: 1024Mi}}, live: {requests: {memory: 1Gi}}, is: equivalent}
exponents: {git: {hard: {pods: '1e3'}}, live: {hard: {pods: 1k}}, is: equivalent}
decimal is not binary: {git: {limits: {memory: 1G}}, live: {limits: {memory: 1Gi}}, is: different}
text elsewhere is no quantity: {git: {data: {a: 1000m}}, live: {data: {a: '1'}}, is: different}
dropped zeros: {git: {a: 0, b: false, c: '', d: [], e: {f: null}}, live: {}, is: equivalent}
a lost value: {git: {a: 1}, live: {}, is: different}
defaults in a map: {git: {a: 1}, live: {a: 1, b: 2}, is: satisfied}
defaults in an item: {git: {l: [{a: 1}]}, live: {l: [{a: 1, b: 2}]}, is: satisfied}
a default for null: {git: {a: null}, live: {a: 1}, is: satisfied}
a further item: {git: {l: [1]}, live: {l: [1, 2]}, is: different}
another order: {git: {l: [1, 2]}, live: {l: [2, 1]}, is: different}
a number and its text: {git: {a: 1}, live: {a: '1'}, is: different}
