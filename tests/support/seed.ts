import { randomUUID } from 'node:crypto';
import { readPairing } from '../../apps/runner/src/state/pairing.ts';
import { ScriptedRunner } from './scripted-runner.ts';
import type { Tenant } from './tenant.ts';

/** Puts a scripted runner in place of the tenant's own, to fill timelines through the real link. */
export async function seeder(tenant: Tenant) {
  await tenant.stopRunner();
  const runner = new ScriptedRunner(readPairing(tenant.machine.home));
  await runner.connect();
  const repoId = (await tenant.machine.listedRepo('scripted')).id;

  /** Each event is `[type, data, at?]`. */
  async function append(sessionId: string, events) {
    const batch = events.map(([type, data, at = new Date().toISOString()]) => ({ key: randomUUID(), at, type, data }));
    runner.sessions.get(sessionId).unsent.push(...batch);
    await runner.report(sessionId);
  }

  /** A new session. Its first event is `session.started`, so these are numbered from 2. */
  async function session(...events): Promise<string> {
    const { id } = await tenant.api.startSession(repoId, { engine: 'claude' });
    await append(id, events);
    return id;
  }
  return { runner, repoId, append, session };
}

export const prompt = (text: string) => ['user.message', { text }];
export const reply = (text: string) => ['assistant.message', { text }];
export const call = (name: string, input: unknown, callId = 'c') => ['tool.call', { callId, name, input }];
export const result = (output: string, callId = 'c') => ['tool.result', { callId, output, isError: false }];
export const usage = (model: string | undefined, tokens: object, at?: string) => [
  'usage',
  { replyId: randomUUID(), model, input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...tokens },
  at,
];
