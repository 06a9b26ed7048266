import { TASK_TOOLS } from '@farhand/protocol';
import { TASK_SERVER_NAME, type TaskServer } from '../../tasks/server.ts';

/** Both flags add to what the person's settings have. Each takes a list, so its value is joined to it. */
export function taskArgs(server: TaskServer): string[] {
  const tools = Object.keys(TASK_TOOLS).map((name) => `mcp__${TASK_SERVER_NAME}__${name}`);
  return [`--mcp-config=${JSON.stringify({ mcpServers: { [TASK_SERVER_NAME]: server } })}`, `--allowedTools=${tools}`];
}
