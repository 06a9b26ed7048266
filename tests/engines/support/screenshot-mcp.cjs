// An MCP server with one tool, `screenshot`, which returns the PNG that its argument names.
const { readFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const ANSWERS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'camera', version: '1' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'screenshot', description: 'Takes one', inputSchema: { type: 'object', properties: {} } }],
  }),
  'tools/call': () => ({
    content: [
      { type: 'text', text: 'Taken.' },
      { type: 'image', mimeType: 'image/png', data: readFileSync(process.argv[2], 'base64') },
    ],
  }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = ANSWERS[method] ? { result: ANSWERS[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
