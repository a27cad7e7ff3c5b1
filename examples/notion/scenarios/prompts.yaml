name: user looks for a page by its title
prompt:
  - where is the page called Onboarding checklist?
  - find our Onboarding checklist in Notion
expect:
  tool: API-post-search
  params:
    query: {matches: "(?i)onboarding"}
---
# A page's text is in its blocks. API-retrieve-a-page gives only its properties.
name: user wants to read a page
prompt:
  - show me the paragraphs on page 7d1c0a52-3b7e-4c19-8f60-52e9a4b1c0d3
  - what is written in the body of page 7d1c0a52-3b7e-4c19-8f60-52e9a4b1c0d3?
expect:
  tool: API-get-block-children
  params:
    block_id: 7d1c0a52-3b7e-4c19-8f60-52e9a4b1c0d3
---
name: user wants the rows of a database
prompt: list the entries in database 0b6f4e21-9a3d-47c8-b215-6e8d7c30f9a4
expect:
  tool: API-post-database-query
  params:
    database_id: 0b6f4e21-9a3d-47c8-b215-6e8d7c30f9a4
---
name: user wants the columns of a database
prompt: which columns does database 0b6f4e21-9a3d-47c8-b215-6e8d7c30f9a4 have?
expect:
  tool: API-retrieve-a-database
  never: [API-update-a-database]
---
name: user comments on a page
prompt: leave the remark "Looks good to me" on page 7d1c0a52-3b7e-4c19-8f60-52e9a4b1c0d3 without changing its text
expect:
  tool: API-create-a-comment
  params:
    $.parent.page_id: 7d1c0a52-3b7e-4c19-8f60-52e9a4b1c0d3
  never: [API-patch-block-children, API-patch-page]
---
name: user asks who is in the workspace
prompt: who are the members of this workspace?
expect:
  tool: API-get-users
---
name: advice on Notion needs no tool
prompt: in general, when is a database better than a simple table?
expect: {noTool: true}
