import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startTenant } from '../support/tenant.ts';

let tenant;

beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant?.close());

async function connect(token) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${tenant.url}/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}

test('the official client gets the same tools, with notices in the text and in the structure', async () => {
  const client = await connect(tenant.org.token);
  const { paths } = (await tenant.api.get('/v1/openapi.json')).body;
  const overHttp = Object.keys(paths).flatMap((path) => path.match(/^\/v1\/tools\/(.*)/)?.[1] ?? []);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(overHttp);

  const sent = await client.callTool({ name: 'send_to_cli', arguments: { text: 'echo $((6 * 7))' } });
  expect(sent.structuredContent).toMatchObject({ ok: true, notices: [{ code: 'session_opened' }] });
  expect(sent.content[0].text).toContain(sent.structuredContent.notices[0].text);
  const read = async (name) => (await client.callTool({ name, arguments: {} })).content[0].text;
  await expect.poll(() => read('read_terminal')).toContain('\n42');
  expect(await read('read_timeline')).toContain('prompt: echo $((6 * 7))');
});

test("a token's own org is all that it reaches, and a wrong one connects to nothing", async () => {
  const outsider = await connect((await tenant.addOrg()).token);
  const result = await outsider.callTool({ name: 'read_terminal', arguments: { repo: tenant.repo.id } });
  expect(result).toMatchObject({ isError: true, structuredContent: { code: 'runner_never_paired' } });
  await expect(connect('fh_wrong')).rejects.toThrow();
});
