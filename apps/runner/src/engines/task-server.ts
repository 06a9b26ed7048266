import { join } from 'node:path';
import type { Runtime } from '../state/runtime.ts';

/** Not `farhand`, which a person may have given to the server's own MCP endpoint. */
export const TASK_SERVER_NAME = 'farhand_tasks';

/** It is idle nearly always, and there is one for each session. */
const NODE_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1'];

/** How one engine differs in its use of the task tools. */
export interface TaskServerOptions {
  /** The field of a call's `_meta` that holds the id which the call has in the transcript. */
  callIdField?: string;
  /** Goes in the `_meta` of each tool that is listed. */
  toolMeta?: Record<string, unknown>;
  /** The engine has no hook for the start of a conversation, and starts this server anew for each. */
  tellsAtStart?: boolean;
}

/** Gives the command that starts the task tools' MCP server, which speaks on its standard streams. */
export type TaskServer = (options: TaskServerOptions) => { command: string; args: string[] };

/** The socket is an argument because an engine may start its servers with an emptied environment. */
export function taskServer({ folder, node }: Runtime, socket: string): TaskServer {
  const args = [...NODE_FLAGS, join(folder, 'tasks.cjs'), socket];
  return (options) => ({ command: node.launcher, args: [...args, JSON.stringify(options)] });
}
