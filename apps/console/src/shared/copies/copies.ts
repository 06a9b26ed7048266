// What the browser keeps of the last sessions visited. It is in `localStorage`, which is read before the first paint
// and emptied before a page leaves, since neither has to wait.
import type { Me, Session, TimelineEvent } from '@farhand/protocol';
import { readSaved, save, savedKeys } from '../../lib/storage.ts';

const MAX_COPIES = 5;
const MAX_EVENTS = 200;
/** For each copy. Drafts share the storage, of which a browser gives about five million. */
const MAX_CHARACTERS = 128_000;
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;
/** Other tabs hear each write of the owner, so it is not written with every copy. */
const RENEW_AFTER_MS = 3600 * 1000;
const PREFIX = 'copy:';
export const OWNER_KEY = 'copy-owner';
/** This file's built name holds a hash of the console's code. Another version may not understand what this one kept. */
const BUILD = import.meta.url;

export type Copy = { session: Session; events: TimelineEvent[]; savedAt: number };
/** Every copy belongs to this one person, in this one org. While there is none, nothing is read or kept. */
type Owner = { me: Me; build: string; savedAt: number };

export const copyKey = (sessionId: string): string => PREFIX + sessionId;
/** A page that is on its way out must not keep these again. */
const gone = new Set<string>();
const changes = new EventTarget();

/** Calls `onChange` when a copy may have come or gone, in this tab or another. */
export function watchCopies(onChange: () => void): () => void {
  const ended = new AbortController();
  changes.addEventListener('change', onChange, { signal: ended.signal });
  addEventListener('storage', onChange, { signal: ended.signal });
  return () => ended.abort();
}

function readRecent<Value extends { savedAt: number }>(key: string): Value | undefined {
  const value = readSaved<Value | null>('localStorage', key, null);
  // A clock that was set back must not keep it for longer.
  return value && Math.abs(Date.now() - value.savedAt) < MAX_AGE_MS ? value : undefined;
}

export function copiesOwner(): Me | undefined {
  const owner = readRecent<Owner>(OWNER_KEY);
  return owner?.build === BUILD ? owner.me : undefined;
}

function isOwner({ user, org }: Me): boolean {
  const owner = copiesOwner();
  return owner?.user.id === user.id && owner.org.id === org.id;
}

export function copiedIds(): string[] {
  return savedKeys().flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));
}

export function readCopy(me: Me, sessionId: string): Copy | undefined {
  return isOwner(me) ? readRecent<Copy>(copyKey(sessionId)) : undefined;
}

/** Newest first. */
export function listCopies(): Copy[] {
  const copies = copiesOwner() ? copiedIds().flatMap((id) => readRecent<Copy>(copyKey(id)) ?? []) : [];
  return copies.sort((one, other) => other.savedAt - one.savedAt);
}

export function forgetCopies(): void {
  for (const key of [OWNER_KEY, ...copiedIds().map(copyKey)]) save('localStorage', key, null);
}

/** For a session that was deleted, or is no longer shared. */
export function forgetCopy(sessionId: string): void {
  gone.add(sessionId);
  save('localStorage', copyKey(sessionId), null);
  changes.dispatchEvent(new Event('change'));
}

/** The server lets the person see this session, perhaps again. */
export function allowCopy(sessionId: string): void {
  gone.delete(sessionId);
}

/** For a request that may change who is signed in. Another tab may keep a copy while it is on its way. */
export async function forgettingCopies<Answer>(request: () => Promise<Answer>): Promise<Answer> {
  forgetCopies();
  return request().finally(forgetCopies);
}

/** Removes what is too old, too many, or of another version. */
export function pruneCopies(): void {
  if (!copiesOwner()) forgetCopies();
  const kept = listCopies().slice(0, MAX_COPIES);
  for (const id of copiedIds()) {
    if (!kept.some(({ session }) => session.id === id)) save('localStorage', copyKey(id), null);
  }
}

/** Call with each answer of the server about who is signed in. */
export function setCopiesOwner(me: Me): void {
  if (!isOwner(me)) forgetCopies();
  save('localStorage', OWNER_KEY, { me, build: BUILD, savedAt: Date.now() } satisfies Owner);
}

/** A tab may stay open for longer than the record lasts. One that was removed, or is another's, is left as it is. */
function renewOwner(me: Me): void {
  const owner = readSaved<Owner | null>('localStorage', OWNER_KEY, null);
  if (owner?.build !== BUILD || owner.me.user.id !== me.user.id || owner.me.org.id !== me.org.id) return;
  if (Math.abs(Date.now() - owner.savedAt) > RENEW_AFTER_MS) setCopiesOwner(me);
}

function endThatFits(events: TimelineEvent[]): TimelineEvent[] {
  const end = events.slice(-MAX_EVENTS);
  let characters = 0;
  const over = end.findLastIndex((event) => {
    characters += JSON.stringify(event).length + 1;
    return characters > MAX_CHARACTERS;
  });
  return end.slice(over + 1);
}

export function keepCopy(me: Me, { session, events, savedAt }: Copy): void {
  renewOwner(me);
  if (!isOwner(me) || gone.has(session.id)) return;
  const isNew = !copiedIds().includes(session.id);
  // A copy gives no right to act.
  const copy: Copy = { session: { ...session, access: 'view' }, events: endThatFits(events), savedAt };
  save('localStorage', copyKey(session.id), copy);
  if (!isNew) return;
  pruneCopies();
  changes.dispatchEvent(new Event('change'));
}
