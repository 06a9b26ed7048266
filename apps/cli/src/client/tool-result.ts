import { Failure, type ToolResult } from '@farhand/protocol';
import { fail } from '../terminal/explain.ts';
import { type JsonOption, oneLine, plainText, print } from '../terminal/print.ts';

export function printNotices({ notices }: ToolResult, { json }: JsonOption): void {
  if (!json) for (const notice of notices) console.error(oneLine(notice.text));
}

/** Notices go to standard error, so that standard output is the result alone. */
export function printToolResult(result: ToolResult, options: JsonOption): void {
  printNotices(result, options);
  if (result.ok || options.json) print(options, result, plainText(result.text));
  if (result.ok) return;
  const also = result.code === 'repo_not_found' ? ' No session has that name or branch either.' : '';
  // The diagnosis introduces the saved screen, so it comes first.
  fail(new Failure(result.code ?? 'unavailable', (result.summary ?? result.text) + also));
  if (result.screen && !options.json) console.log(plainText(result.screen.text));
}
