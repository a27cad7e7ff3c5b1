# One of each outcome.
- {name: hit, prompt: what is 1 plus 2, expect: {tool: add, params: {a: 1}}}
- {name: other_tool, prompt: what is 1 minus 2, expect: {tool: subtract}}
- {name: other_arguments, prompt: what is 5 plus 2, expect: {tool: add, params: {a: 5}}}
- {name: outage, prompt: nobody answers, expect: {tool: add}}
- name: right
  tools: [{name: add, arguments: {a: 1, b: 2}, assertions: [{type: equals, path: $.result, expected: 3}]}]
- name: wrong
  tools: [{name: add, arguments: {a: 1, b: 2}, assertions: [{type: equals, path: $.result, expected: "3"}]}]
- name: changed
  tools: [{name: subtract, arguments: {a: 100, b: 23}}]
- name: unset
  tools: [{name: add, arguments: {a: "${env.NOT_SET}", b: 2}}]
- {name: later, skip: not yet, tools: [{name: divide}]}
