import { TASK_TOOLS } from '@farhand/protocol';
import { TASK_SERVER_NAME, type TaskServer } from '../task-server.ts';

/** Both flags add to what the person's settings have. Each takes a list, so its value is joined to it. */
export function taskArgs(taskServer: TaskServer): string[] {
  // Without `alwaysLoad`, Claude Code hides a tool until the model searches for it.
  const server = taskServer({ callIdField: 'claudecode/toolUseId', toolMeta: { 'anthropic/alwaysLoad': true } });
  const tools = Object.keys(TASK_TOOLS).map((name) => `mcp__${TASK_SERVER_NAME}__${name}`);
  return [`--mcp-config=${JSON.stringify({ mcpServers: { [TASK_SERVER_NAME]: server } })}`, `--allowedTools=${tools}`];
}
