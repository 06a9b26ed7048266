import { once } from 'node:events';
import { createServer } from 'node:http';
import { Failure } from '@farhand/protocol';
import { expect, onTestFinished, test } from 'vitest';
import { Client, fitsSpec, Unreachable } from './index.ts';

/** A client of a server that gives these answers in turn, and the requests that it got. */
async function answering(...answers: [status: number, body: unknown][]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push([request.method, request.url, Buffer.concat(await request.toArray()).toString()].join(' ').trim());
    const [status, body] = answers.shift();
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/under`;
  return { requests, client: new Client({ url, deadlineMs: () => 30_000, check: fitsSpec }) };
}

const member = { id: crypto.randomUUID(), name: 'Ada', email: 'ada@example.com', role: 'owner' };

test('a parameter stays one part of the path, and a query stays a query', async () => {
  const { client, requests } = await answering([200, {}]);
  await client.call('PATCH /v1/members/{id}', { id: '../org?x=#', body: { role: 'admin' } });
  expect(requests).toEqual(['PATCH /under/v1/members/..%2Forg%3Fx%3D%23 {"role":"admin"}']);
  expect(client.urlOf('GET /v1/search', { query: { q: 'a&b', after: undefined } }).search).toBe('?q=a%26b');
});

test('a list is read to its last page', async () => {
  const { client, requests } = await answering(
    [200, { items: [member], next: 'n+1' }],
    [200, { items: [member], next: null }],
  );
  expect(await client.list('GET /v1/members')).toEqual([member, member]);
  expect(requests).toEqual(['GET /under/v1/members', 'GET /under/v1/members?after=n%2B1']);
});

test('it accepts an enum value, a field and an error code that it does not know', async () => {
  const newer = { ...member, role: 'auditor', team: 'core' };
  const { client } = await answering(
    [200, { items: [newer], next: null }],
    [409, { error: { code: 'new', message: 'Why.' } }],
  );
  expect(await client.list('GET /v1/members')).toEqual([newer]);
  await expect(client.list('GET /v1/members')).rejects.toEqual(new Failure('new', 'Why.'));
});

test.each([
  [502, '<h1>Bad Gateway</h1>'],
  [404, { error: 'Not found' }],
  [404, { error: { code: 404, message: 'Not found' } }],
  [200, { items: [{ ...member, role: undefined }], next: null }],
  [200, null],
])("an answer that is not Farhand's is told apart: %i %j", async (status, body) => {
  const { client } = await answering([status, body]);
  await expect(client.list('GET /v1/members')).rejects.toSatisfy(
    (error) => error instanceof Unreachable && error.status === status,
  );
});
