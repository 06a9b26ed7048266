import { open, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { ifPresent } from '../../transcripts/files.ts';
import type { SubagentFile } from '../../transcripts/format.ts';
import { asId, asObject, parseEntry } from '../../transcripts/json.ts';
import { type LineBatch, readLines, START } from '../../transcripts/lines.ts';
import { findRollout } from './home.ts';

const MAX_CACHED = 200;
const SPAWN_MARK = /"type":"(?:SubAgentActivity|CollabAgentToolCall)"/;

interface Search {
  position: LineBatch['position'];
  /** By thread id, the call that started each subagent. */
  calls: Map<string, string>;
}

/** Only what a rollout has gained since the last look is read. */
const searches = new Map<string, Search>();

function noteSpawn(line: string, { calls }: Search): void {
  const item = asObject(asObject(parseEntry(line)?.payload).item);
  const started =
    item.kind === 'started' ? [item.agent_thread_id] : item.tool === 'spawn_agent' && item.receiver_thread_ids;
  for (const id of [started || []].flat().map(asId)) if (id && !calls.has(id)) calls.set(id, asId(item.id));
}

async function spawnedIn(path: string): Promise<Search['calls']> {
  const search = searches.get(path) ?? { position: START, calls: new Map() };
  if (searches.size >= MAX_CACHED) searches.clear();
  searches.set(path, search);
  const isUnchanged = (await ifPresent(stat(path)))?.size === search.position.offset;
  const file = isUnchanged ? undefined : await ifPresent(open(path));
  try {
    for (let more = true; file && more; ) {
      const batch = await readLines(file, search.position);
      for (const { text } of batch.lines) if (SPAWN_MARK.test(text)) noteSpawn(text, search);
      search.position = batch.position;
      more = batch.more;
    }
  } finally {
    await file?.close();
  }
  return search.calls;
}

/** Each subagent has a rollout of its own, and may start more. */
export async function findCodexSubagents(rollout: string): Promise<SubagentFile[]> {
  const home = resolve(dirname(rollout), '../../../..');
  const found = new Map<string, SubagentFile>();
  const parents = [rollout];
  for (const parent of parents) {
    for (const [agentId, parentCallId] of await spawnedIn(parent)) {
      const file = !found.has(agentId) && findRollout(home, agentId)?.file;
      if (!file || file === rollout) continue;
      found.set(agentId, { file, agent: { agentId, parentCallId } });
      parents.push(file);
    }
  }
  return [...found.values()];
}
