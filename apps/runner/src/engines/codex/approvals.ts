import { type ApprovalDialect, type PermissionRequest, seekApproval } from '../approval.ts';
import type { HookHandlers } from '../hook-handler.ts';

export const APPROVAL_HOOK = 'CodexPermissionRequest';

const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;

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
