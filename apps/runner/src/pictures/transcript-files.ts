import { existsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RecordedPictureTarget } from '@farhand/protocol';
import { Recent } from '../completion/recent.ts';
import type { HookCall } from '../engines/engine.ts';
import { engineNamed } from '../engines/lookup.ts';
import { readJournal } from '../host/journal.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import type { Session } from '../sessions/session.ts';
import type { TranscriptFormat } from '../transcripts/format.ts';
import { listConversations } from '../workspaces/conversations.ts';

/** A page asks for many pictures at once, and a listing looks at all of a repo's transcripts. */
const listings = new Recent<Awaited<ReturnType<typeof listConversations>>>();

/** The latest come first, since they name the present conversation. The journal has those that it has left. */
async function* hookCallsOf(session: Session): AsyncGenerator<HookCall> {
  yield* [...session.history().hooks.values()].reverse();
  for (let offset = 0, lines = readJournal(session.files.journal, 0); lines.length > 0; ) {
    for (const { entry, end } of lines) {
      offset = end;
      if (entry.type !== 'hook') continue;
      // Reading a call may search the engine's folders.
      await nextTurn();
      yield entry;
    }
    lines = readJournal(session.files.journal, offset);
  }
}

async function* conversationsOf(session: Session): AsyncGenerator<string> {
  const { engine, record } = session;
  if (record.forkOf) yield record.forkOf.file;
  const seen = new Set<string>();
  for await (const call of hookCallsOf(session)) {
    const binding = engine.record?.readHook(call, record).binding;
    if (!binding || seen.has(binding.file)) continue;
    seen.add(binding.file);
    yield engine.record?.locate?.(binding.conversationId, record, binding.file) ?? binding.file;
  }
}

/** As for a watch, the server can name only a conversation that the repo's listing shows. */
async function listedConversation({ machine }: SessionRegistry, target: RecordedPictureTarget): Promise<string[]> {
  const { repoPath, engine, conversationId } = target;
  const listed = await listings.get(`${machine.home}\0${repoPath}`, () => listConversations(machine, repoPath));
  return listed.filter((found) => found.engine === engine && found.id === conversationId).map(({ file }) => file);
}

async function* withRelatives(format: TranscriptFormat, file: string): AsyncGenerator<string> {
  if (!existsSync(file)) return;
  yield* (await format.siblings?.(file)) ?? [file];
  for (const part of (await format.subagents?.(file)) ?? []) yield part.file;
  for (const part of (await format.history?.(file)) ?? []) yield part.file;
}

/** The files that a session's timeline was read from: its conversations, their subagents, and what a fork inherits. */
export async function* transcriptFilesOf(
  registry: SessionRegistry,
  target: RecordedPictureTarget,
): AsyncGenerator<string> {
  const session = registry.find(target.sessionId);
  const format = (session?.engine ?? engineNamed(target.engine)).record?.format;
  if (!format) return;
  for await (const file of session ? conversationsOf(session) : await listedConversation(registry, target))
    yield* withRelatives(format, file);
}
