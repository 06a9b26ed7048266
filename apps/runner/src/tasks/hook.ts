import { randomUUID } from 'node:crypto';
import type { HostClient } from '../host/client.ts';
import type { HostMethods } from '../host/contract.ts';

const MOMENTS: Record<string, 'start' | 'prompt'> = { SessionStart: 'start', UserPromptSubmit: 'prompt' };

/** In the hook shim: prints what the agent should hear of its tasks at this moment, as added context. */
export async function tellTasks(host: HostClient, hook: HostMethods['hook']['params']): Promise<void> {
  const { name, payload, caller } = hook;
  const moment = MOMENTS[name];
  if (!moment) return;
  const mayInherit = moment === 'start' && payload.source !== 'clear' && payload.source !== 'compact';
  const { text } = await host.request('task', { call: { id: randomUUID(), name: moment }, mayInherit, caller });
  if (text) console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: name, additionalContext: text } }));
}
