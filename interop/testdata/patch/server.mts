// A server whose descriptions are written in each of TypeScript's ways.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server: McpServer = new McpServer({ name: "notes", version: "1" });
const answer = async (): Promise<{ content: [] }> => ({ content: [] });

server.registerTool("search", {
  description: "Search the notes " +
    "by \"keyword\".",
  inputSchema: { text: z.string().regex(/^[^'"`]+$/).describe('The user\'s words') },
}, answer);

server.registerTool("list", {
  description: `List the notes,
newest first.`,
  inputSchema: { folder: z.string().describe(`A folder's name`) },
}, answer);

server.registerTool("count", {
  description: [
    "Count the notes.",
    "It is quick.",
  ].join("\n"),
}, answer);

server.registerTool("tag", {
  description: `
Tag the last note.
`.trim(),
}, answer);

await server.connect(new StdioServerTransport());
