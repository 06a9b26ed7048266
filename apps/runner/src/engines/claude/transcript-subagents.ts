import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { filesIn, ifPresent, readHead } from '../../transcripts/files.ts';
import type { SubagentFile } from '../../transcripts/format.ts';
import { asId, parseEntry } from '../../transcripts/json.ts';

const AGENT_FILE = /^agent-([\w-]+)\.jsonl$/;

async function describe(file: string): Promise<SubagentFile> {
  const meta = await ifPresent(readFile(file.replace(/\.jsonl$/, '.meta.json'), 'utf8'));
  const parentCallId = asId(parseEntry(meta ?? '')?.toolUseId);
  const agentId = basename(file).replace(AGENT_FILE, '$1');
  return { file, agent: { agentId, ...(parentCallId && { parentCallId }) } };
}

/** The files that a conversation's subagents have written so far, each linked to its call where the record says. */
export async function findClaudeSubagents(transcript: string): Promise<SubagentFile[]> {
  const [folder, conversationId] = [dirname(transcript), basename(transcript, '.jsonl')];
  const files = await filesIn(join(folder, conversationId, 'subagents'), AGENT_FILE, { recursive: true });
  // Version 2.0 put them beside the conversations, where only their entries say whose they are.
  for (const file of await filesIn(folder, AGENT_FILE)) {
    if ((await readHead(file, (entry) => entry.sessionId)) === conversationId) files.push(file);
  }
  const found: SubagentFile[] = [];
  for (const file of files) found.push(await describe(file));
  return found;
}
