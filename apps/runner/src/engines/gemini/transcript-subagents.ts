import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ifPresent } from '../../transcripts/files.ts';
import type { SubagentFile } from '../../transcripts/format.ts';
import { asId, asObject, asObjects, asString, type Json, parseEntry } from '../../transcripts/json.ts';

interface Parent {
  size: number;
  sessionId: string;
  /** Its calls that start a subagent. One gains its `agentId` only when it ends. */
  calls: Json[];
}

const MAX_CACHED = 50;
const parents = new Map<string, Parent>();

async function readParent(file: string, size: number): Promise<Parent> {
  const cached = parents.get(file);
  if (cached?.size === size) return cached;
  const lines = (await ifPresent(readFile(file, 'utf8')))?.split('\n') ?? [];
  const calls = lines
    .filter((line) => line.includes('"invoke_agent"') || line.includes('"agentId"'))
    .flatMap((line) => asObjects(parseEntry(line)?.toolCalls))
    .filter(({ name, agentId }) => agentId || name === 'invoke_agent')
    .map(({ id, args, status, agentId }) => [id, { id, prompt: asObject(args).prompt, status, agentId }] as const);
  const parent = { size, sessionId: asId(parseEntry(lines[0] ?? '')?.sessionId), calls: [...new Map(calls).values()] };
  if (parents.size >= MAX_CACHED) parents.clear();
  parents.set(file, parent);
  return parent;
}

/** The call that started a subagent which is still running. Null while its file does not yet have its prompt. */
async function runningCall(file: string, { calls }: Parent): Promise<Json | undefined | null> {
  const running = calls.filter(({ agentId, status }) => !agentId && status === 'scheduled');
  if (running.length === 0) return undefined;
  const text = (await ifPresent(readFile(file, 'utf8'))) ?? '';
  if (!text.includes('"type":"gemini"')) return null;
  return running.findLast(({ prompt }) => text.includes(JSON.stringify(asString(prompt)).slice(1, -1)));
}

/** They are in a folder named after the chat's id, or after a new id that Gemini takes when it falls back to another model. */
export async function findSubagents(file: string): Promise<SubagentFile[]> {
  const chats = dirname(file);
  const folders = ((await ifPresent(readdir(chats, { withFileTypes: true }))) ?? []).filter((each) =>
    each.isDirectory(),
  );
  const size = folders.length > 0 && (await ifPresent(stat(file)))?.size;
  if (!size) return [];
  const parent = await readParent(file, size);
  const found: SubagentFile[] = [];
  const searchFolder = async (folder: string): Promise<void> => {
    for (const name of (await ifPresent(readdir(join(chats, folder)))) ?? []) {
      const [path, agentId] = [join(chats, folder, name), basename(name, '.jsonl')];
      const ended = parent.calls.find((call) => call.agentId === agentId);
      if (agentId === name || (!ended && folder !== parent.sessionId)) continue;
      const call = ended ?? (await runningCall(path, parent));
      if (call !== null) found.push({ file: path, agent: { agentId, ...(call && { parentCallId: asId(call.id) }) } });
    }
  };
  const isMissing = ({ agentId }: Json): boolean => !!agentId && !found.some(({ agent }) => agent.agentId === agentId);
  if (folders.some(({ name }) => name === parent.sessionId)) await searchFolder(parent.sessionId);
  for (const { name } of folders)
    if (name !== parent.sessionId && parent.calls.some(isMissing)) await searchFolder(name);
  return found;
}
