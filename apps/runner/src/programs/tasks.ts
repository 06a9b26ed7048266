import { createInterface } from 'node:readline';
import { HostClient } from '../host/client.ts';
import { asObject } from '../transcripts/json.ts';
import { answerRequest, type Bridge } from './tasks-mcp.ts';

// The MCP server that an engine starts for its task tools. It passes each call to the session's host.
const [socket = '', options = ''] = process.argv.slice(2);
const bridge: Bridge = { ...JSON.parse(options), host: new HostClient(socket) };

async function serve(line: string): Promise<void> {
  const { id, method, params } = asObject(JSON.parse(line));
  if (id === undefined || method === undefined) return;
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(await answerRequest(bridge, method, asObject(params))) }));
}

createInterface({ input: process.stdin })
  .on('line', (line) => serve(line).catch(console.error))
  .on('close', () => process.exit(0));
