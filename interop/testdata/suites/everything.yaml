- name: text, structured content and an image
  tags: plain
  tools:
    - {name: echo, arguments: {message: "héllo <b> 検索"}, assertions: [{type: equals, expected: "Echo: héllo <b> 検索"}]}
    - {name: get-structured-content, arguments: {location: Chicago}, assertions: [{type: response-type, path: $.humidity, expected: number}]}
    - {name: get-tiny-image}
    - {name: get-resource-links, arguments: {count: 2}}
    - {name: get-annotated-message, arguments: {messageType: success, includeImage: true}}
- name: invalid input
  tags: plain
  tools:
    - {name: get-sum, arguments: {a: one}, assertions: [{type: error-code, expected: INVALID_PARAMS}]}
- name: resources and prompts
  tags: plain
  tools:
    - {resource: "demo://resource/static/document/features.md", assertions: [{type: contains-text, expected: Features}]}
    - {resource: "demo://nothing", assertions: [{type: error}]}
    - {getPrompt: args-prompt, arguments: {city: Oslo}, assertions: [{type: contains-text, expected: Oslo}]}
- name: progress
  tools:
    - {name: trigger-long-running-operation, arguments: {duration: 0.2, steps: 2}}
- name: elicitation
  tools:
    - {name: trigger-elicitation-request, elicit: {name: Example Person}, assertions: [{type: contains-text, expected: Example Person}]}
    - {name: trigger-elicitation-request, elicit: decline, assertions: [{type: contains-text, expected: declined}]}
- name: sampling
  tools:
    - {name: trigger-sampling-request, arguments: {prompt: hi}, sample: a scripted answer, assertions: [{type: contains-text, expected: a scripted answer}]}
- name: roots
  tools:
    - {name: get-roots-list, roots: ["file:///first"], assertions: [{type: contains-text, expected: "file:///first"}]}
    - {name: get-roots-list, roots: [{uri: "file:///second", name: Second}], assertions: [{type: contains-text, expected: Second}]}
- name: a task
  tools:
    - {name: simulate-research-query, arguments: {topic: tides}, assertions: [{type: contains-text, expected: "Research Report: tides"}]}
