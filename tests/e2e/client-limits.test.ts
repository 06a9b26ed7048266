import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Stack, startStack } from '../support/stack.ts';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack({ repos: [] });
});
afterAll(() => stack?.close());

/** The status of a request that a proxy on loopback passes on for this address. */
async function from(address: string, path: string, body: object): Promise<number> {
  const init = { method: 'POST', body: JSON.stringify(body), headers: { 'x-forwarded-for': address } };
  const response = await fetch(stack.url + path, init);
  await response.text();
  return response.status;
}

async function tally(times: number, request: (index: number) => Promise<number>) {
  const counts = {};
  for (let index = 0; index < times; index++) {
    const status = await request(index);
    counts[status] = (counts[status] ?? 0) + 1;
  }
  return counts;
}

const logIn = (address: string) => from(address, '/v1/device-logins', { name: 'laptop' });
const pair = () => stack.api.call('POST /v1/runners', { body: { name: 'another' } });

it('counts logins by the address that the proxy tells', async () => {
  expect(await tally(61, (index) => logIn(`198.51.100.${index}, 192.0.2.1`))).toEqual({ 201: 60, 429: 1 });
  expect(await logIn('192.0.2.2')).toBe(201);
});

it('counts good runner secrets by runner, and bad ones by address', async () => {
  const exchange = (body: object) => from('192.0.2.3', '/v1/link/token', body);
  const [greedy, modest] = [await pair(), await pair()];
  expect(await tally(61, () => exchange({ ...modest, secret: randomUUID() }))).toEqual({ 401: 60, 429: 1 });
  expect(await tally(121, () => exchange(greedy))).toEqual({ 200: 120, 429: 1 });
  expect(await exchange(modest)).toBe(200);
});

it("counts a login's polls likewise", async () => {
  const poll = (deviceCode: string) => from('192.0.2.4', '/v1/device-logins/token', { deviceCode });
  const { deviceCode } = await stack.api.call('POST /v1/device-logins', { body: { name: 'laptop' } });
  expect(await tally(61, () => poll(randomUUID()))).toEqual({ 401: 60, 429: 1 });
  expect(await tally(121, () => poll(deviceCode))).toEqual({ 200: 120, 429: 1 });
});

it('ignores the header from a peer that is not trusted', async () => {
  await stack.restartServerForTest({ FARHAND_TRUSTED_PROXIES: '10.0.0.0/8' });
  expect(await tally(61, (index) => logIn(`192.0.2.${index}`))).toEqual({ 201: 60, 429: 1 });
});
