import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { MAX_ATTACHMENT_BYTES } from '@farhand/protocol';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTenant, type Tenant } from '../support/tenant.ts';

let tenant: Tenant;
let path: string;
let folder: string;

beforeAll(async () => {
  tenant = await startTenant();
  const { id } = await tenant.api.startSession(tenant.repo.id);
  path = `/v1/sessions/${id}`;
  folder = join(tenant.machine.home, 'runner/sessions', id, 'attachments');
});
afterAll(() => tenant?.close());

async function attach(name: string, body: BodyInit, to = path) {
  return (
    await tenant.api.fetch(`${to}/attachments?${new URLSearchParams({ name })}`, { method: 'POST', body })
  ).json();
}

/** An upload whose body is the test's to write, and is never ended. */
function openUpload(headers = {}) {
  const upload = request(`${tenant.url}${path}/attachments`, {
    method: 'POST',
    headers: { authorization: `Bearer ${tenant.org.token}`, ...headers },
  });
  upload.flushHeaders();
  const answer = new Promise((resolve) =>
    upload.on('response', (response) => resolve(json(response))).on('error', resolve),
  );
  return { upload, answer };
}

const unfinished = () => (existsSync(folder) ? readdirSync(folder) : []).filter((name) => name.endsWith('.part'));

test('a file of the largest size arrives whole, and private', async () => {
  const bytes = randomBytes(MAX_ATTACHMENT_BYTES);
  const file = await attach('big.bin', bytes);
  expect(readFileSync(file.path).equals(bytes)).toBe(true);
  expect([folder, file.path].map((one) => statSync(one).mode & 0o777)).toEqual([0o700, 0o600]);
});

test.each([
  ['../../record.json', 'record.json'],
  ['C:\\fakepath\\Screen Shot 1.PNG', 'Screen-Shot-1.PNG'],
  ['$(x)`y`\n\x1b\0.txt', 'x-y-.txt'],
  ['..', 'file'],
  [`${'日'.repeat(300)}.pdf`, `${'日'.repeat(46)}.pdf`],
])('a name is made safe: %#', async (name, safe) => {
  const file = await attach(name, '');
  expect([dirname(file.path), basename(file.path).slice(9), file.bytes]).toEqual([folder, safe, 0]);
});

test('a second file of one name leaves the first', async () => {
  const files = [await attach('image.png', 'one'), await attach('image.png', 'two')];
  expect(files.map((file) => readFileSync(file.path, 'utf8'))).toEqual(['one', 'two']);
});

test('one byte too many is refused: before any is sent, if the length is declared', async () => {
  const refusal = { error: { code: 'too_large', message: expect.stringContaining('20 MiB') } };
  expect(await openUpload({ 'content-length': MAX_ATTACHMENT_BYTES + 1 }).answer).toEqual(refusal);
  const { upload, answer } = openUpload();
  upload.end(Buffer.alloc(MAX_ATTACHMENT_BYTES + 1));
  expect(await answer).toEqual(refusal);
  await expect.poll(unfinished).toEqual([]);
});

test('an upload that breaks off leaves nothing', async () => {
  const { upload } = openUpload();
  upload.write(Buffer.alloc(2 ** 18));
  await expect.poll(unfinished).toHaveLength(1);
  upload.destroy();
  await expect.poll(unfinished).toEqual([]);
});

test('a form, and a session that has ended, are told so', async () => {
  expect((await attach('a', new FormData())).error.message).toContain('not as a form');
  const { id } = await tenant.api.startSession(tenant.repo.id);
  await tenant.api.call('POST /v1/sessions/{id}/stop', { id });
  expect((await attach('a', 'a', `/v1/sessions/${id}`)).error.code).toBe('session_ended');
});
