import { beforeEach, expect, it, vi } from 'vitest';
import { client } from './client.ts';
import { serverReachable } from './server.ts';
import { setWindowIdentity } from './window-identity.ts';

vi.hoisted(() => vi.stubGlobal('document', { baseURI: 'https://example.com/tools/agents/' }));
vi.mock('../lib/storage.ts');
const fetch = vi.fn();
vi.stubGlobal('fetch', fetch);

beforeEach(() => {
  fetch.mockReset();
  serverReachable.set(true);
  setWindowIdentity({ org: 'o', user: 'u' });
});

it("names the window's org and person, under the path that the server is mounted at", async () => {
  fetch.mockResolvedValue(Response.json({}));
  await client.call('GET /v1/me');
  const headers = { 'farhand-org': 'o', 'farhand-user': 'u' };
  expect(fetch).toHaveBeenCalledWith('https://example.com/tools/agents/v1/me', expect.objectContaining({ headers }));
  expect(client.urlOf('GET /v1/org/export').href).toBe('https://example.com/tools/agents/v1/org/export?org=o&user=u');
});

it("counts a proxy's answer as unreachable, and Farhand's own refusal as reachable", async () => {
  fetch.mockResolvedValueOnce(new Response('Bad Gateway', { status: 502 }));
  await expect(client.call('GET /v1/me')).rejects.toThrow('The server is unreachable');
  expect(serverReachable.get()).toBe(false);
  fetch.mockResolvedValueOnce(Response.json({ error: { code: 'forbidden', message: 'No.' } }, { status: 403 }));
  await expect(client.call('GET /v1/me')).rejects.toThrow('No.');
  expect(serverReachable.get()).toBe(true);
});

it('does not count a cancelled upload as unreachable', async () => {
  fetch.mockImplementation((_, { signal }) => Promise.reject(signal.reason));
  const upload = { id: 'id', file: new ArrayBuffer(1), signal: AbortSignal.abort() };
  await expect(client.call('POST /v1/sessions/{id}/attachments', upload)).rejects.toMatchObject({ name: 'AbortError' });
  expect(serverReachable.get()).toBe(true);
});
