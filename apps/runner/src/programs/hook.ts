// Passes one hook call of an engine to the host of the session that it runs in.
import { json } from 'node:stream/consumers';
import { HOOK_HANDLERS } from '../engines/hook-catalog.ts';
import { journalHook } from '../engines/hook-handler.ts';
import { HostClient } from '../host/client.ts';
import type { Json } from '../transcripts/json.ts';

async function main(): Promise<void> {
  const [socket, name] = [process.env.FARHAND_SESSION_SOCKET, process.argv[2]];
  if (!socket || !name) return;
  const input = (await json(process.stdin)) as Json;
  const host = new HostClient(socket);
  const handle = HOOK_HANDLERS.find((handlers) => name in handlers)?.[name] ?? journalHook;
  const output = await handle({ host, name, input, caller: Number(process.argv[3]) || undefined }).finally(() =>
    host.close(),
  );
  if (output) console.log(JSON.stringify(output));
}

// An engine may take a failing hook as a veto, so the exit code stays 0.
main().catch((error: unknown) => console.error(`Farhand missed a hook call: ${error}`));
