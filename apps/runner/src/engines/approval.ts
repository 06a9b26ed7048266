import { createHash } from 'node:crypto';
import type { AskAnswer } from '@farhand/protocol';
import { MAX_ASK_BYTES, MAX_STRING_LENGTH } from '../host/ask-rules.ts';
import type { RaisedAsk } from '../host/contract.ts';
import type { HookRun } from './hook-handler.ts';

/** How long an engine lets the hook wait. After that its own dialog is left, and nothing is allowed. */
export const APPROVAL_WAIT_SECONDS = 7 * 24 * 60 * 60;

/** A PermissionRequest hook's input. The engines that have this hook share its form. */
export interface PermissionRequest extends Record<string, unknown> {
  tool_name: string;
  tool_input: Record<string, unknown>;
}

/** What is particular to one engine's requests. */
export interface ApprovalDialect {
  describe(
    request: PermissionRequest,
    caller: number | undefined,
  ): Pick<RaisedAsk, 'kind' | 'title' | 'detail' | 'dialogFile'>;
  /** The extra fields of the hook's decision when the answer allows the call. */
  allowFields?(request: PermissionRequest, answer: AskAnswer): object;
}

/** Matches a request to the report that its tool has run, since the two share no id. */
function callDigest({ tool_name, tool_input, agent_id }: PermissionRequest): string {
  return createHash('sha256')
    .update(JSON.stringify([agent_id, tool_name, tool_input]))
    .digest('hex');
}

function shorten(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.slice(0, MAX_STRING_LENGTH) : value;
}

/** Waits for a person, and gives what the hook is to print. If that is undefined, the engine shows its own dialog. */
export async function seekApproval(
  { host, input, caller }: HookRun,
  dialect: ApprovalDialect,
): Promise<object | undefined> {
  const request = input as PermissionRequest;
  const card = JSON.stringify(dialect.describe(request, caller), shorten);
  // A larger request is left to the terminal.
  if (Buffer.byteLength(card) > MAX_ASK_BYTES) return undefined;
  const raised = { ...JSON.parse(card), call: callDigest(request), startedAt: performance.timeOrigin, caller };
  const { answer } = await host.request('ask', raised, APPROVAL_WAIT_SECONDS * 1000);
  if (!answer) return undefined;
  const decision =
    'decision' in answer && answer.decision === 'deny'
      ? {
          behavior: 'deny',
          message: answer.reason ? `The user denied this: ${answer.reason}` : 'The user denied this.',
        }
      : { behavior: 'allow', ...dialect.allowFields?.(request, answer) };
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } };
}

/** Tells the host that a tool has run, so that an ask for it is closed. */
export async function reportToolRan({ host, input }: HookRun): Promise<undefined> {
  await host.request('toolRan', { call: callDigest(input as PermissionRequest) });
}
