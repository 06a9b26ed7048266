import { json } from 'node:stream/consumers';
import { CLAUDE_APPROVAL_HOOK, CLAUDE_FINISH_HOOKS, claudeApprovals } from '../engines/claude/approvals.ts';
import { CODEX_APPROVAL_HOOK, codexApprovals } from '../engines/codex/approvals.ts';
import { HostClient } from '../host/client.ts';
import { tellTasks } from '../tasks/hook.ts';
import { type ApprovalDialect, callDigest, type PermissionRequest, seekApproval } from './approval.ts';

/** Prompts and replies are in the transcript. From a hook, the journal needs only ids, paths and counts. */
const MAX_FIELD_LENGTH = 16 * 1024;

const APPROVALS: Record<string, ApprovalDialect> = {
  [CLAUDE_APPROVAL_HOOK]: claudeApprovals,
  [CODEX_APPROVAL_HOOK]: codexApprovals,
};

async function pass(host: HostClient, name: string, input: object, caller: number | undefined): Promise<void> {
  const dialect = APPROVALS[name];
  if (dialect) {
    const output = await seekApproval(host, dialect, input as PermissionRequest, caller);
    if (output) console.log(JSON.stringify(output));
  } else if (CLAUDE_FINISH_HOOKS.includes(name)) {
    await host.request('toolRan', { call: callDigest(input as PermissionRequest) });
  } else {
    const fields = Object.entries(input).filter(([, value]) => JSON.stringify(value).length <= MAX_FIELD_LENGTH);
    const call = { name, payload: Object.fromEntries(fields), caller };
    await host.request('hook', call);
    await tellTasks(host, call);
  }
}

/** Passes one hook call of an engine to the host of the session that it runs in. */
async function main(): Promise<void> {
  const [socket, name] = [process.env.FARHAND_SESSION_SOCKET, process.argv[2]];
  if (!socket || !name) return;
  const input = (await json(process.stdin)) as object;
  const host = new HostClient(socket);
  await pass(host, name, input, Number(process.argv[3]) || undefined).finally(() => host.close());
}

// An engine may take a failing hook as a veto, so the exit code stays 0.
main().catch((error: unknown) => console.error(`Farhand missed a hook call: ${error}`));
