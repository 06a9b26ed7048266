import { parseArgs } from 'node:util';
import { Failure } from '@farhand/protocol';
import type { LaunchRequest } from '../engine.ts';
import { processIn } from './process-file.ts';
import { latestConversation } from './transcript-place.ts';

const RESUMING = {
  continue: { type: 'boolean', short: 'c' },
  resume: { type: 'string', short: 'r' },
  'fork-session': { type: 'boolean' },
} as const;

/** Whether a person's own arguments choose the conversation, so that the plan must not name one too. */
export function choosesConversation({ ownArgs = [] }: LaunchRequest): boolean {
  return ownArgs.some((arg) => /^(-[cr]|--(continue|resume|session-id|from-pr|teleport)(=.*)?)$/.test(arg));
}

/** Claude Code only warns, and then both processes write to one transcript. */
export function refuseSecondWriter(configDir: string, { cwd, ownArgs = [] }: LaunchRequest): void {
  const { values } = parseArgs({ args: ownArgs, options: RESUMING, strict: false });
  if (values['fork-session']) return;
  const id = values.continue ? latestConversation(configDir, cwd) : values.resume;
  if (typeof id !== 'string' || !processIn(configDir, id.toLowerCase())) return;
  const remedy = 'Join it with `farhand attach` if it is a session, or add --fork-session to work on a copy.';
  throw new Failure('conflict', `Conversation ${id} is open in another Claude Code. ${remedy}`);
}
