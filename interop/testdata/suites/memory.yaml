name: create, find, delete
tools:
  - name: create_entities
    arguments: {entities: [{name: Moon, entityType: body, observations: [orbits]}]}
    save: {name: "$.entities[0].name"}
  - {name: open_nodes, arguments: {names: ["${vars.name}"]}, assertions: [{type: contains, expected: {entities: [{name: Moon}]}}]}
  - {name: read_graph, assertions: [{type: array-length, path: $.entities, expected: 1}]}
  - {name: delete_entities, arguments: {entityNames: ["${vars.name}"]}}
  - {name: read_graph, assertions: [{type: array-length, path: $.entities, expected: 0}]}
