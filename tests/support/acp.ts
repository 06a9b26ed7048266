import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { addEngine } from '../../apps/runner/src/engines/add-remove.ts';
import { drive } from '../engines/support/driver.ts';
import { inboxOf } from '../engines/support/inbox.ts';
import type { Tenant } from './tenant.ts';

export const ACP_AGENT = fileURLToPath(new URL('acp-agent.cjs', import.meta.url));

/** Adds the scripted agent to a tenant's machine, under a new name. `answers` replace its own, by method. */
export async function addAcpAgent(tenant: Tenant, answers: object = {}) {
  const engine = `agent-${randomUUID().slice(0, 8)}`;
  const heardFile = join(tenant.dir, `${engine}.jsonl`);
  const command = [process.execPath, ACP_AGENT, JSON.stringify({ heard: heardFile, ...answers })];
  addEngine(tenant.machine.home, { name: engine, label: 'Scripted', acp: true, command });
  const offered = async () => (await tenant.api.list('GET /v1/runners'))[0].engines.find(({ name }) => name === engine);
  await expect.poll(offered).toBeDefined();

  function open(id: string) {
    const session = drive(tenant.api, id);
    return {
      ...session,
      inbox: inboxOf(tenant.api, id),
      /** Has the agent follow these steps. */
      run: (...steps: object[]) => session.deliver(JSON.stringify(steps)),
      async lastTurn() {
        await expect.poll(async () => (await session.turns()).at(-1)?.outcome).toBeTruthy();
        return (await session.turns()).at(-1);
      },
      resume: async () => open((await tenant.api.call('POST /v1/sessions/{id}/resume', { id })).id),
    };
  }
  return {
    engine,
    heardFile,
    start: async (settings: object = {}) =>
      open((await tenant.api.startSession(tenant.repo.id, { engine, ...settings })).id),
    /** The parameters of each call of a method that it has had. */
    heard: (method: string) =>
      readFileSync(heardFile, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
        .filter((message) => message.method === method)
        .map(({ params }) => params),
  };
}
