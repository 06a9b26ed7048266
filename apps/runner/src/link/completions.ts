import { realpath } from 'node:fs/promises';
import { type COMPLETION_METHODS, Failure, type Handlers } from '@farhand/protocol';
import { completeCommand } from '../completion/commands.ts';
import { completeFile } from '../completion/files.ts';
import { Git } from '../git/git.ts';
import { unlessUnreadable } from '../os/walk-folder.ts';
import type { SessionRegistry } from '../sessions/registry.ts';

/** After this, the files nearest the top are offered, which is still within the server's deadline. */
const GIT_LIMIT_MS = 4000;

export function completionHandlers(registry: SessionRegistry): Handlers<typeof COMPLETION_METHODS> {
  return {
    async 'session.complete'({ sessionId, word }) {
      const session = registry.require(sessionId);
      const [{ engine }, record] = [session, { ...session.record, ...session.place() }];
      const { env } = registry.machine;
      const typed = word.slice(1);
      if (word.startsWith('/')) return completeCommand(engine, record, env, typed, session.history().hooks);
      const folder = await realpath(record.cwd).catch(unlessUnreadable);
      if (!folder) throw new Failure('conflict', `The session's folder, ${record.cwd}, is gone.`);
      return completeFile(new Git(folder, env, GIT_LIMIT_MS), engine, typed);
    },
  };
}
