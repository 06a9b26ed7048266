import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { MAX_OPEN, MAX_SLOW_READERS } from '@farhand/protocol';
import { expect, onTestFinished, test } from 'vitest';
import { OpenConnections } from './open-connections.ts';

const times = (count, make) => Promise.all(Array.from({ length: count }, make));

/** A request to `/ORG/TOKEN` is given to `answer`, or is refused in words. */
async function serve(answer) {
  const stopping = new AbortController();
  const connections = new OpenConnections(stopping.signal);
  const server = createServer((incoming, outgoing) => {
    const [, orgId, id] = incoming.url.split('/');
    connections
      .hold({ orgId, token: { id } }, 'requests', { incoming, outgoing }, async () => answer(outgoing, orgId))
      .catch((error) => outgoing.writeHead(429, error.message).end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    stopping.abort();
    server.close().closeAllConnections();
  });
  return async (path) => {
    const [response] = await once(
      get(`http://127.0.0.1:${server.address().port}${path}`, { agent: false }),
      'response',
    );
    return response.on('error', () => {});
  };
}

test('requests in flight are limited for each token and org, until their clients are done', async () => {
  const ask = await serve((outgoing) => outgoing.flushHeaders());
  const { token, org } = MAX_OPEN.requests;
  const [first] = await times(token, () => ask('/a/one'));
  expect((await ask('/a/one')).statusMessage).toContain(`${token} requests in flight for one token`);
  await times(org - token, (_, index) => ask(`/a/${index}`));
  expect((await ask('/a/new')).statusMessage).toContain(`${org} requests in flight for one org`);
  expect((await ask('/b/other')).statusCode).toBe(200);
  first.destroy();
  await expect.poll(async () => (await ask('/a/one')).statusCode).toBe(200);
});

test("past the limit of slow readers, that org's longest stuck are closed", async () => {
  const body = Buffer.alloc(16 * 2 ** 20);
  const answers = [];
  const ask = await serve((outgoing) => answers.push(outgoing.end(body)));
  await ask('/other/one');
  await times(MAX_SLOW_READERS + 3, () => ask('/a/one'));
  await expect.poll(() => answers.filter(({ destroyed }) => destroyed)).toHaveLength(3);
  expect(answers[0].destroyed).toBe(false);
});
