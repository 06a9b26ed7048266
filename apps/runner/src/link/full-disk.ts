import { Failure, type Handlers, type MethodTable } from '@farhand/protocol';

/** Matched in the text, since a host's error reaches the daemon as text. */
const NO_ROOM = /\b(ENOSPC|EDQUOT|EFBIG)\b/;

/** Any request may need to write. Whoever asked is told of a full disk, since the log is on that disk too. */
export function explainFullDisk<Table extends MethodTable>(home: string, handlers: Handlers<Table>): Handlers<Table> {
  function explain(cause: unknown): never {
    if (cause instanceof Failure || !NO_ROOM.test(String(cause))) throw cause;
    const message = `That machine's disk is full, so nothing was done. Make room for ${home}, then try again.`;
    throw new Failure('unavailable', message, { cause });
  }
  const entries = Object.entries<(params: never) => Promise<unknown>>(handlers);
  return Object.fromEntries(
    entries.map(([method, handle]) => [method, (params: never) => handle(params).catch(explain)]),
  ) as Handlers<Table>;
}
