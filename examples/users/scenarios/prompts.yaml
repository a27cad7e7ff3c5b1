name: user wants to search by name
prompt: find all users named John
expect:
  tool: search_users
  params:
    query: {contains: John}
---
name: user wants a specific record
prompt:
  - get me user with id 42
  - who has the id 42?
expect:
  tool: get_user
  params:
    user_id: 42
  never: [create_user]
---
name: user wants everyone
prompt: list everyone we have
expect:
  tool: list_users
---
name: small talk needs no tool
prompt: hello there!
expect:
  noTool: true
