import { Failure } from '@farhand/protocol';
import type { LaunchRequest } from './engine.ts';

/** The arguments for a repo's permission mode. The first of `modes` asks first, and is the default. */
export function modeArgs(modes: Record<string, string[]>, { mode, isRepoEngine, ownArgs }: LaunchRequest): string[] {
  // A person at the machine gets the engine as they have set it up.
  if (ownArgs) return [];
  const choices = new Map(Object.entries(modes));
  const chosen = mode === undefined ? undefined : choices.get(mode.toLowerCase());
  // A repo's mode was chosen for its default engine. Another engine that does not know it asks first.
  if (mode !== undefined && !chosen && isRepoEngine) {
    const remedy = `Run \`farhand repo add PATH --mode MODE\` on that machine with one of: ${[...choices.keys()].join(', ')}.`;
    throw new Failure('launch_failed', `The repo's engine has no permission mode called ${mode}. ${remedy}`);
  }
  return chosen ?? [...choices.values()][0] ?? [];
}
