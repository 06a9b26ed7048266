// Gemini tells nobody when it changes conversation. But it logs all that is typed, under the id that it was started with.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseJson } from '@farhand/protocol';
import { ifPresent, listFolder, readPart } from '../../os/files.ts';
import { asCount, asId, asObjects, asString, parseEntry } from '../../transcripts/json.ts';
import { lastEntryIn } from '../../transcripts/last-entry.ts';
import type { Observation } from '../engine.ts';
import { findChat } from './chats.ts';

/** The name under which a change of conversation is journaled. */
export const CHAT_HOOK = 'chat';
export const CLEAR_COMMAND = /^\s*\/(?:clear|new)(?:\s|$)/;
const RESUME_COMMAND = /^\s*\/(?:resume|chat)(?:\s|$)/;
/** How long after a line is logged it has its effect, on a busy machine. */
const EFFECT_MS = 30_000;
const HEADER_BYTES = 1024;
const MAX_CACHED = 50;

interface Typed {
  text: string;
  at: number;
}

export type Move = { id: string; cause: 'clear' | 'resume'; since: number };

const logs = new Map<string, { version: string; typed: Typed[] }>();

function typedInto(file: string, sessionId: string): Typed[] {
  const { size, mtimeMs } = ifPresent(() => statSync(file)) ?? {};
  const [version, known] = [`${size} ${mtimeMs}`, logs.get(sessionId)];
  if (known?.version === version) return known.typed;
  const typed = asObjects(parseJson(ifPresent(() => readFileSync(file, 'utf8')) ?? ''))
    .filter((entry) => entry.sessionId === sessionId)
    .map(({ message, timestamp }) => ({ text: asString(message), at: Date.parse(asString(timestamp)) }));
  if (logs.size >= MAX_CACHED) logs.clear();
  logs.set(sessionId, { version, typed });
  return typed;
}

function chatsWrittenSince(folder: string, at: number): { file: string; id: string; startedAt: number }[] {
  return listFolder(folder).flatMap((name) => {
    const file = join(folder, name);
    if (!name.endsWith('.jsonl') || (ifPresent(() => statSync(file).mtimeMs) ?? 0) < at - EFFECT_MS) return [];
    const { sessionId, startTime } = parseEntry(readPart(file, 0, HEADER_BYTES).split('\n')[0] ?? '') ?? {};
    return asId(sessionId) ? { file, id: asId(sessionId), startedAt: Date.parse(asString(startTime)) } : [];
  });
}

const follows = (time: number, { at }: Typed): boolean => time >= at && time - at < EFFECT_MS;

/** The first chat that was begun after the command. */
function clearedTo(folder: string, command: Typed): string | undefined {
  const begun = chatsWrittenSince(folder, command.at).filter(({ startedAt }) => follows(startedAt, command));
  return begun.sort((a, b) => a.startedAt - b.startedAt)[0]?.id;
}

/** The chat that recorded the prompt. A resume leaves no other trace. */
function promptedIn(folder: string, prompt: Typed): string | undefined {
  const mark = `"text":${JSON.stringify(prompt.text.trim()).slice(0, -1)}`;
  return chatsWrittenSince(folder, prompt.at).find(({ file }) =>
    follows(Date.parse(asString(lastEntryIn(file, mark)?.timestamp)), prompt),
  )?.id;
}

export function conversationOf({ hooks, record }: Observation): string {
  return asId(hooks.get(CHAT_HOOK)?.payload.id) || (record.conversationId ?? '');
}

export function chatOf(seen: Observation): string | undefined {
  return findChat(seen.record.engineHome ?? '', seen.record.cwd, conversationOf(seen));
}

/** The first change that the journal does not have yet. */
export function nextMove({ hooks, record: { engineHome = '', cwd, conversationId } }: Observation): Move | undefined {
  const first = conversationId && findChat(engineHome, cwd, conversationId);
  if (!first) return undefined;
  const [folder, knownUntil] = [dirname(first), asCount(hooks.get(CHAT_HOOK)?.payload.since)];
  let mayHaveResumed = false;
  for (const line of typedInto(join(folder, '../logs.json'), conversationId).filter(({ at }) => at > knownUntil)) {
    const cause = CLEAR_COMMAND.test(line.text) ? 'clear' : 'resume';
    const id = cause === 'clear' ? clearedTo(folder, line) : mayHaveResumed && promptedIn(folder, line);
    if (id) return { id, cause, since: line.at };
    mayHaveResumed ||= RESUME_COMMAND.test(line.text);
  }
  return undefined;
}
