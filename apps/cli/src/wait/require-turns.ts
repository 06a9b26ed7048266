import { type EngineSupports, Failure, type Repo } from '@farhand/protocol';
import type { Client } from '../client/client.ts';

export function requireTurns({ engine, supports }: { engine: string; supports: EngineSupports }): void {
  if (supports.timeline) return;
  const remedy = 'Leave out --wait, and see the screen with `farhand read`.';
  throw new Failure('unsupported_engine', `${engine} has no turns to wait for, so nothing was sent. ${remedy}`);
}

/** An engine that the machine does not list is left for the server to refuse. */
export async function requireEngineWithTurns(client: Client, { runnerId }: Repo, engine: string): Promise<void> {
  const runner = (await client.list('GET /v1/runners')).find(({ id }) => id === runnerId);
  const listed = runner?.engines.find(({ name }) => name === engine.trim().toLowerCase());
  if (listed) requireTurns({ engine: listed.name, supports: listed.supports });
}
