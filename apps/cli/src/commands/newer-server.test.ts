import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ONLY_A_TERMINAL, VERSION_HEADER } from '@farhand/protocol';
import { savePairing } from '@farhand/runner/state';
import { Command } from 'commander';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ChatRenderer } from '../chat/render.ts';
import { inboxCommand } from './inbox.ts';
import { lsCommand } from './ls.ts';

const [id, at] = [randomUUID(), new Date().toISOString()];
const all = (names: string, value: unknown) => Object.fromEntries(names.split(' ').map((name) => [name, value]));
const COMMON = { id, repoName: 'app', runnerName: 'laptop', engine: 'shell', engineLabel: 'Shell', createdAt: at };
const SESSION = {
  ...COMMON,
  ...all('repoId runnerId ownerId workspaceId', id),
  ...all('agent primary watching pinned archived needsYou worktree settingUp unread handedOver', false),
  ...all('hold startedBy title name lastLine branch model mode successorId context lastTurn continuesAt program', null),
  ...all('endReason endDetail pid cwd conversationId continuity endedAt base changes pullRequest', null),
  ...{ connectivity: 'online', state: 'live', activity: 'idle', access: 'drive', lastActiveAt: at },
  supports: ONLY_A_TERMINAL,
  choices: { models: [], modes: [] },
  quota: [],
  usage: all('input output cacheRead cacheWrite', 0),
};
const ASK = {
  ...COMMON,
  ...all('number answer answeredBy note delivery sessionTitle sessionName', null),
  ...{ sessionId: id, kind: 'vote', title: 'Ship it?', detail: {}, state: 'open', sessionEnded: false },
};

/** What a command prints when the server lists these items, and nothing else. */
async function printed(words: string[], items: object[]): Promise<string> {
  const home = mkdtempSync(join(tmpdir(), 'farhand-newer-'));
  const server = createServer(({ url }, response) => {
    const isAsked = url.includes(words[0] === 'ls' ? '/sessions' : '/asks');
    response.setHeader(VERSION_HEADER, '9.0.0').end(JSON.stringify({ items: isAsked ? items : [], next: null }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  savePairing(home, { url, runnerId: id, secret: 's', token: 't', name: 'laptop' });
  vi.stubEnv('FARHAND_HOME', home);
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => {
    vi.unstubAllEnvs().restoreAllMocks();
    server.close();
    rmSync(home, { recursive: true });
  });
  const program = new Command();
  for (const register of [lsCommand, inboxCommand]) register(program);
  await program.parseAsync(words, { from: 'user' });
  return log.mock.calls.join('\n');
}

it.each([
  [{ state: 'frozen' }, 'frozen'],
  [{ activity: 'dreaming' }, 'dreaming'],
  [{ connectivity: 'asleep' }, 'runner asleep'],
  [{ state: 'ended', endReason: 'evicted' }, 'ended (evicted)'],
  [{ lastTurn: { id, outcome: 'failed', error: { kind: 'bad_luck', text: '' } } }, 'failed (bad luck)'],
])('lists a session with %o as the server words it', async (changes, status) => {
  expect((await printed(['ls', '--all'], [{ ...SESSION, ...changes }])).endsWith(`shell   ${status}`)).toBe(true);
});

it('refuses an answer of another version that lacks a field', async () => {
  await expect(printed(['ls'], [{ ...SESSION, state: undefined }])).rejects.toThrow('did not answer as a Farhand');
});

it('lists an ask of an unknown kind', async () => {
  expect(await printed(['inbox'], [ASK])).toMatch(/vote +app@laptop +Ship it\?/);
});

it('shows an ask of an unknown kind, and says where to answer it', async () => {
  expect(await printed(['inbox', 'show', id], [ASK])).toMatch(
    /^Ship it\?\nvote from .*\n\nAnswer it in the console\.$/,
  );
});

it.each([
  ['message.state', { id, state: 'parked' }, '● The message to the session is parked.\n'],
  ['approval.requested', { action: 'erase', where: 'app', text: 'x' }, 'Allow "erase" in app:\n  x\n'],
  ['weather.changed', {}, ''],
])('prints a chat event %s with %o', (type, data, text) => {
  expect(new ChatRenderer().render({ type, data })).toBe(text);
});
