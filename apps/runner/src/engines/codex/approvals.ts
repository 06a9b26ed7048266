import { createHash } from 'node:crypto';
import { APPROVAL_WAIT_SECONDS, type ApprovalDialect, type PermissionRequest, seekApproval } from '../approval.ts';
import { type HookHandlers, hookCommand } from '../hook-handler.ts';

const APPROVAL_HOOK = 'CodexPermissionRequest';

/** Codex's name for the first such hook on its command line. */
const HOOK_KEY = '/<session-flags>/config.toml:permission_request:0:0';
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;

/** Adds the hook, and marks it alone as trusted, for this launch. The person's own hooks are still reviewed. */
export function approvalArgs(hookPath: string): string[] {
  // Codex hashes these as JSON, with the keys in this order.
  const handler = {
    async: false,
    command: hookCommand(hookPath, APPROVAL_HOOK),
    statusMessage: 'Approval needed: press a key to answer here',
    timeout: APPROVAL_WAIT_SECONDS,
    type: 'command',
  };
  const identity = JSON.stringify({ event_name: 'permission_request', hooks: [handler] });
  const hash = createHash('sha256').update(identity).digest('hex');
  const fields = Object.entries(handler).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return [
    ...['--config', `hooks.PermissionRequest=[{hooks=[{${fields.join(',')}}]}]`],
    ...['--config', `hooks.state={"${HOOK_KEY}"={trusted_hash="sha256:${hash}"}}`],
  ];
}

function titleOf({ tool_name: name, tool_input: input }: PermissionRequest): string {
  if (typeof input?.command !== 'string') return `Use ${name}`;
  if (name !== 'apply_patch') return `Run ${input.command}`;
  return `Edit ${[...input.command.matchAll(PATCHED_FILE)].map(([, path]) => path).join(', ')}`;
}

const codexApprovals: ApprovalDialect = {
  describe: (request) => ({
    kind: 'permission',
    title: titleOf(request),
    detail: { tool: { name: request.tool_name, input: request.tool_input }, canAllowSession: false },
  }),
};

export const codexHookHandlers: HookHandlers = { [APPROVAL_HOOK]: (run) => seekApproval(run, codexApprovals) };
