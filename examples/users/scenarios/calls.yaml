name: create, then fetch
description: A new user can be read back
tags: [smoke]
tools:
  - name: create_user
    arguments: {name: New Example}
    save: {id: $.id}
  - name: get_user
    arguments: {user_id: "${vars.id}"}
    assertions:
      - {type: equals, path: $.name, expected: New Example}
---
name: search ignores case
tools:
  - name: search_users
    arguments: {query: JOH}
    assertions:
      - {type: equals, path: "$.users[*].id", expected: [1, 2]}
---
name: the list has everyone
tools:
  - name: list_users
    assertions:
      - {type: array-length-min, path: $.users, expected: 3}
      - {type: contains, expected: {users: [{id: 42}]}}
---
name: an unknown id is an error
tools:
  - name: get_user
    arguments: {user_id: 999}
    assertions:
      - {type: error}
      - {type: contains-text, expected: no user has the id 999}
