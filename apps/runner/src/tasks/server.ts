import { join } from 'node:path';

/** Not `farhand`, which a person may have given to the server's own MCP endpoint. */
export const TASK_SERVER_NAME = 'farhand_tasks';
export const TELL_AT_START = '--tell-at-start';
/** It is idle nearly always, and there is one for each session. */
const NODE_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1'];

/** A stdio MCP server. */
export interface TaskServer {
  command: string;
  args: string[];
}

/** The socket is an argument because an engine may start its servers with an emptied environment. */
export function taskServer(runtime: string, socket: string): TaskServer {
  return { command: process.execPath, args: [...NODE_FLAGS, join(runtime, 'tasks.cjs'), socket] };
}
