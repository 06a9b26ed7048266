import type { FollowUsage, ReadUsage } from '../../acp-adapter.ts';
import type { AcpSpec, AgentHabits } from '../../acp-contract.ts';
import { loadAdapter } from './adapted.ts';

/** Reads what an agent uses from now on. It finds nothing if the agent has no such files, or they cannot be read. */
export async function followOwnUsage(
  spec: AcpSpec,
  { ownUsage }: Partial<AgentHabits>,
  sessionId: string,
): Promise<ReadUsage> {
  const read = ownUsage ? loadAdapter<FollowUsage>(ownUsage)(spec, sessionId) : undefined;
  // What is there already was used by earlier sessions.
  const history = await read?.().catch(console.error);
  return async () => (history && (await read?.().catch(console.error))) ?? [];
}
