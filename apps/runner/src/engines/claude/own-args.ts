import type { LaunchRequest } from '../engine.ts';

/** Whether a person's own arguments choose the conversation, so that the plan must not name one too. */
export function choosesConversation({ ownArgs = [] }: LaunchRequest): boolean {
  return ownArgs.some((arg) => /^(-[cr]|--(continue|resume|session-id|from-pr|teleport)(=.*)?)$/.test(arg));
}
