import { Failure, type Session, type ToolResult } from '@farhand/protocol';
import { fail } from '../terminal/explain.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import type { Client } from './client.ts';

export const TARGET_HELP = 'a repo by name, or a session by its id or the 8 characters that `ls` shows';

/** An empty name is most often a variable that is not set, and must not stand for the default. */
export function requireName(name: string, what: string): void {
  if (!name.trim()) throw new Failure('invalid_request', `The name of the ${what} is empty. Say which one you mean.`);
}

/** The session that a target names. Anything else is for the server to resolve as a repo. */
export async function findSession(client: Client, target: string): Promise<Session | undefined> {
  requireName(target, 'repo or session');
  const prefix = target.trim().toLowerCase();
  if (!/^[0-9a-f]{8}[0-9a-f-]*$/.test(prefix)) return undefined;
  const matches = (await client.list('GET /v1/sessions')).filter(({ id }) => id.startsWith(prefix));
  if (matches.length > 1) throw new Failure('ambiguous', `Several sessions start with ${prefix}. Give the whole id.`);
  return matches[0];
}

/** Notices go to standard error, so that standard output is the result alone. */
export function printToolResult(result: ToolResult, options: JsonOption): void {
  if (!options.json) for (const notice of result.notices) console.error(oneLine(notice.text));
  if (result.ok || options.json) print(options, result, result.text);
  if (result.ok) return;
  // The diagnosis introduces the saved screen, so it comes first.
  fail(new Failure(result.code ?? 'unavailable', result.summary ?? result.text));
  if (result.screen && !options.json) console.log(result.screen.text);
}
