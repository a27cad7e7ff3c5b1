// Lists and calls tools with the official TypeScript client. Arguments: a URL, or a command.
import { createRequire } from "node:module";
const require = createRequire(process.cwd() + "/");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(command.startsWith("http") ? new StreamableHTTPClientTransport(new URL(command)) : new StdioClientTransport({ command, args }));
const { tools } = await client.listTools();
const weather = await client.callTool({ name: "get-structured-content", arguments: { location: "Chicago" } });
const image = await client.callTool({ name: "get-tiny-image" });
console.log(tools.some((tool) => tool.name === "echo") ? "listed" : "missing", weather.structuredContent.humidity, image.content[1].mimeType);
await client.close();
