import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { request } from './request.ts';

const server = createServer(async (incoming, response) => {
  const body = await text(incoming);
  if (incoming.url === '/moved') response.writeHead(308, { location: '/' }).end();
  else if (incoming.url === '/cut') response.write('{}', () => response.destroy());
  else if (incoming.url === '/') response.end(JSON.stringify({ body }));
});
const at = (path) => `http://127.0.0.1:${server.address().port}${path}`;
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

it.each([
  ['POST', '/'],
  ['DELETE', '/'],
  ['POST', '/moved'],
])('sends the body of a %s to %s', async (method, path) => {
  const body = 'é🙂'.repeat(50_000);
  expect(await (await request(at(path), { method, body })).json()).toEqual({ body });
});

it('fails for an answer that is cut off, or does not come', async () => {
  await expect(request(at('/cut'), {}).then((answer) => answer.json())).rejects.toThrow();
  await expect(request(at('/never'), { signal: AbortSignal.timeout(10) })).rejects.toThrow('aborted');
});
