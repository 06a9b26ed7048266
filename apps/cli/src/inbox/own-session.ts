import { type AskAnswer, Failure, type InboxAsk } from '@farhand/protocol';
import { SESSION_VARIABLE } from '@farhand/runner/state';
import type { Client } from '../client/client.ts';

/** A shell session is a person's, and one of another server has nothing to do with this one's asks. */
export async function isInsideAgent(client: Client): Promise<boolean> {
  // An agent could unset it: this stops accidents, and is no sandbox.
  const id = process.env[SESSION_VARIABLE];
  if (!id) return false;
  const session = await client.call('GET /v1/sessions/{id}', { id }).catch((error: unknown) => {
    if (!(error instanceof Failure && error.code === 'not_found')) throw error;
  });
  return session?.agent ?? false;
}

/** Only a person gives an agent permission, or two agents could give it to each other. */
export const AGENT_CANNOT_ALLOW =
  "This command runs inside an agent's session, so it cannot allow anything. A person can, in the console or another terminal.";

export async function refuseAgentsAnswer(client: Client, ask: InboxAsk, answer: AskAnswer): Promise<void> {
  if (ask.sessionId === process.env[SESSION_VARIABLE]) {
    const remedy = 'A person can answer in the console, or from another terminal.';
    throw new Failure('forbidden', `This command runs inside the session that asked, so it cannot answer. ${remedy}`);
  }
  // A dialog's option may trust a folder or approve a plan.
  const allows = ask.kind === 'dialog' || ('decision' in answer && answer.decision === 'allow');
  if (allows && (await isInsideAgent(client))) throw new Failure('forbidden', AGENT_CANNOT_ALLOW);
}
