import { json } from 'node:stream/consumers';
import { HostClient } from '../host/client.ts';
import { tellTasks } from '../tasks/hook.ts';

/** Prompts and replies are in the transcript. From a hook, the journal needs only ids, paths and counts. */
const MAX_FIELD_LENGTH = 16 * 1024;

/** Passes one hook call of an engine to the host of the session that it runs in. */
async function main(): Promise<void> {
  const [socket, name] = [process.env.FARHAND_SESSION_SOCKET, process.argv[2]];
  if (!socket || !name) return;
  const fields = Object.entries((await json(process.stdin)) as object);
  const payload = Object.fromEntries(fields.filter(([, value]) => JSON.stringify(value).length <= MAX_FIELD_LENGTH));
  const caller = Number(process.argv[3]) || undefined;
  const host = new HostClient(socket);
  try {
    await host.request('hook', { name, payload, caller });
    await tellTasks(host, { name, payload, caller });
  } finally {
    host.close();
  }
}

// An engine may take a failing hook as a veto, so the exit code stays 0.
main().catch((error: unknown) => console.error(`Farhand missed a hook call: ${error}`));
