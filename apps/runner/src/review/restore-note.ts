import { someOf } from '@farhand/protocol';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { readable } from '../git/names.ts';
import { RestoreFolder, type RestoreRecord } from '../restore/records.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import type { Session } from '../sessions/session.ts';

const MAX_NAMED = 20;

/** An agent reads a file whose name follows an `@`, so that too is escaped. */
const asText = (path: string): string => JSON.stringify(path).replaceAll('@', '\\u0040');

/** What its agent knows of the folder is from this time. One that has had no prompt knows what it resumed. */
function informedAt(registry: SessionRegistry, session: Session): number {
  const { follows, createdAt } = session.record;
  const before = follows ? registry.find(follows) : undefined;
  return session.history().promptedAt || (before ? informedAt(registry, before) : createdAt);
}

function describe({ target, steps }: RestoreRecord): string {
  const files = someOf(
    steps.map(({ name }) => asText(readable(name))),
    MAX_NAMED,
  );
  if (target.checkpoint) return `reversed an earlier undo, which changed ${files} back again`;
  if (target.scope) return `discarded the changes to ${files}`;
  return `undid ${target.turn ? 'the changes of an earlier turn' : 'all changes since an earlier turn'} in ${files}`;
}

/** Tells an agent, with its next message, of the files that were put back since its last. */
export function restoreNote(registry: SessionRegistry, session: Session, store: CheckpointStore): string | undefined {
  const since = informedAt(registry, session);
  const restores = RestoreFolder.allIn(store.path)
    .flatMap((restore) => (restore.finishedAt() >= since && restore.read()) || [])
    .filter(({ steps }) => steps.length > 0)
    .sort((a, b) => a.at - b.at);
  if (restores.length === 0) return undefined;
  return `[Farhand] The user ${restores.map(describe).join('. Then they ')}. Read those files again before you rely on them.`;
}
