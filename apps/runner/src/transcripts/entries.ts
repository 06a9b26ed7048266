import {
  type EventBody,
  fitEvent,
  MAX_EVENT_BYTES,
  mapStrings,
  maskSecrets,
  type NewEvent,
  storable,
} from '@farhand/protocol';
import type { Evidence, TranscriptFormat, TurnSigns } from './format.ts';
import { asTime, type Json } from './json.ts';
import { type NamePictures, NO_PICTURES } from './pictures.ts';

/** Text past this cannot reach an event, so it is dropped before the costly steps. A secret at the edge stays whole. */
const KEPT_CHARACTERS = MAX_EVENT_BYTES + 16 * 1024;
const REASON_CHARACTERS = 1000;
const NO_TIME = new Date(0).toISOString();

/** What one entry leaves for the next. */
interface ReaderState {
  state: Json;
  /** The latest time seen, for entries that have none. Never the clock: a second reading must give the same events. */
  at?: string;
}

/** An entry's signs. Its events are those from index `from` up to `to`. */
export interface PlacedSigns extends TurnSigns {
  key: string;
  at: string;
  from: number;
  to: number;
}

export interface EntryEvents {
  events: NewEvent[];
  evidence: Evidence[];
  signs: PlacedSigns[];
}

export interface Source {
  format: TranscriptFormat;
  /** Entries dated before this ISO time are history: their events are `imported`, and they are no evidence. */
  historyBefore?: string | undefined;
  /** The whole file is history, as a fork's parent is. */
  imported?: boolean;
  /** For a subagent's own file: put on every event. */
  agent?: { agentId: string; parentCallId?: string } | undefined;
}

function safeToUpload(event: EventBody, extra: Json): EventBody {
  let truncated = false;
  const data = mapStrings(event.data as Json, (text) => {
    truncated ||= text.length > KEPT_CHARACTERS;
    return maskSecrets(text.slice(0, KEPT_CHARACTERS));
  });
  return fitEvent({ type: event.type, data: { ...data, ...extra, ...(truncated ? { truncated } : {}) } } as EventBody);
}

function eventsOf(
  source: Source,
  entry: Json,
  place: string,
  reader: ReaderState,
  name: NamePictures,
): EntryEvents | undefined {
  const parsed = source.format.read(entry, reader.state, name);
  if (!parsed) return undefined;

  const found: EntryEvents = { events: [], evidence: [], signs: [] };
  for (const [index, { event, id, time = entry.timestamp, proof }] of parsed.entries()) {
    const at = (time !== reader.at && asTime(time)) || reader.at || NO_TIME;
    reader.at = at;
    const key = `${source.format.engine}:${id ?? `${place}:${index}`}`;
    const imported = source.imported || at < (source.historyBefore ?? '');
    // In history the whole reply is enough.
    if (imported && event.type === 'assistant.delta') continue;
    found.events.push({ key, at, ...safeToUpload(event, { ...source.agent, ...(imported && { imported }) }) });
    if (!proof || imported || source.agent) continue;
    // A reason goes back to the message's sender, so it leaves the machine as an event does.
    const reason = proof.kind === 'blocked' && storable(maskSecrets(proof.reason).slice(0, REASON_CHARACTERS));
    found.evidence.push({ ...proof, ...(reason && { reason }), key, at });
  }

  const signs = source.format.signs?.(entry, parsed, reader.state);
  if (!signs || source.imported || source.agent) return found;
  const [first] = found.events;
  const at = first?.at ?? asTime(entry.timestamp) ?? reader.at ?? NO_TIME;
  if (at >= (source.historyBefore ?? ''))
    found.signs.push({ ...signs, key: first?.key ?? place, at, from: 0, to: found.events.length });
  return found;
}

/** Undefined for an entry that is to be counted as skipped. `place` names its position, and `reader` is updated. */
export function readEntry(
  source: Source,
  entry: Json,
  place: string,
  reader: ReaderState,
  name: NamePictures = NO_PICTURES,
): EntryEvents | undefined {
  try {
    return eventsOf(source, entry, place, reader, name);
  } catch (error) {
    // JSON nested deeper than the stack parses but cannot be walked, and would stall the reader on this line for ever.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
