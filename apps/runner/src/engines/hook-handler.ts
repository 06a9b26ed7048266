import { shellWord } from '@farhand/protocol';
import type { HostClient } from '../host/client.ts';
import type { Json } from '../transcripts/json.ts';

/** Prompts and replies are in the transcript. From a hook, the journal needs only ids, paths and counts. */
const MAX_FIELD_LENGTH = 16 * 1024;

/** One run of the hook program. */
export interface HookRun {
  host: HostClient;
  name: string;
  input: Json;
  /** The pid that ran the hook, where the engine's hook command passes it. */
  caller: number | undefined;
}

/**
 * By hook name, what the hook program does in place of `journalHook`. It prints the result as JSON, if there is one.
 * A handler must load no schema, since the engine waits for the program to start.
 */
export type HookHandlers = Record<string, (run: HookRun) => Promise<object | undefined>>;

export async function journalHook({ host, name, input, caller }: HookRun): Promise<undefined> {
  const fields = Object.entries(input).filter(([, value]) => JSON.stringify(value).length <= MAX_FIELD_LENGTH);
  await host.request('hook', { name, payload: Object.fromEntries(fields), caller });
}

/** The shell command with which an engine calls the named hook. */
export function hookCommand(hookPath: string, name: string): string {
  return `${shellWord(hookPath)} ${name}`;
}
