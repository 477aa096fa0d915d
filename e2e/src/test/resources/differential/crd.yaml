type: object
properties:
  spec:
    type: object
    properties:
      size: {type: integer, default: 1}
      note: {type: string, nullable: true, default: none}
      args: {type: array, items: {type: string}}
      tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
      limits: {type: object, additionalProperties: {type: string}}
      storage:
        type: object
        maxProperties: 1
        properties:
          disk: {type: object, properties: {path: {type: string}, class: {type: string, default: standard}}}
          bucket: {type: object, required: [name], properties: {name: {type: string}, region: {type: string, default: near}}}
      ports:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [port, mode]
        items:
          type: object
          required: [port]
          properties: {port: {type: integer}, mode: {type: string, default: fast}, note: {type: string}}
      values: {type: object, x-kubernetes-preserve-unknown-fields: true}
