import { basename } from 'node:path';
import type { InitializeResponse } from '@agentclientprotocol/sdk';

/** Programs that only run another, so their names do not say which agent is meant. */
const LAUNCHER = /^(?:node|npx|bunx?|deno|python[\d.]*|uvx?|(?:ba|z)?sh|env|docker)$/;

/** How to sign an agent in, as a sentence. The arguments of its command are left out, since they may hold a secret. */
export function loginOf({ authMethods = [] }: InitializeResponse, known: string | undefined, file: string): string {
  if (known) return `Run \`${known}\` on that machine.`;
  const program = LAUNCHER.test(basename(file)) ? undefined : basename(file);
  const args = authMethods.flatMap((method) => ('args' in method && method.args?.join(' ')) || [])[0];
  if (args && program) return `Run \`${program} ${args}\` on that machine.`;
  if (args) return `On that machine, run its command with \`${args}\` added.`;
  const hint = authMethods.map(({ description }) => description).find((words) => words?.includes('`'));
  if (hint) return `On that machine: ${hint.replace(/\.?$/, '.')}`;
  return `Run ${program ? `\`${program}\`` : 'it in a terminal'} on that machine, and sign in.`;
}
