# Needs Node.js and ANTHROPIC_API_KEY. The server is only asked for its tool list, so it needs no Notion token.
server:
  command: [npx, -y, "@notionhq/notion-mcp-server@1.9.1"]
scenarios: [scenarios]
model: claude-sonnet-5-5
