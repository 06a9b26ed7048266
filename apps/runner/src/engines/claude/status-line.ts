// Claude Code tells only its status line command of the model, the context and the plan's limits.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Environment } from '../../os/child.ts';
import { asObject, asString, isObject, type Json } from '../../transcripts/json.ts';
import type { HookRun } from '../hook-handler.ts';
import { configDirOf, projectFiles, readSettings } from './settings-files.ts';

export const STATUS_LINE_HOOK = 'StatusLine';

/** The setting that Farhand's takes the place of. A company's outranks both. */
export function ownStatusLine(cwd: string, env: Partial<Environment>): Json {
  const files = [...projectFiles(cwd), join(configDirOf(cwd, env), 'settings.json')];
  return files.map((file) => readSettings(file).statusLine).find(isObject) ?? {};
}

/** Journals the readings, and lets the person's own command draw the line. */
export async function runStatusLine({ host, name, input, caller }: HookRun): Promise<undefined> {
  const { model, context_window, rate_limits, workspace } = input;
  const payload = { model, rate_limits, context_size: asObject(context_window).context_window_size };
  try {
    await host.request('hook', { name, payload, caller, onlyChanges: true });
  } finally {
    const command = asString(ownStatusLine(asString(asObject(workspace).project_dir), process.env).command);
    if (command)
      spawnSync(command, { shell: true, input: JSON.stringify(input), stdio: ['pipe', 'inherit', 'inherit'] });
  }
}
