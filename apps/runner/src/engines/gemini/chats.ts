import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseJson } from '@farhand/protocol';
import type { Environment } from '../../os/child.ts';
import { ifPresent, listFolder } from '../../os/files.ts';
import { filesIn } from '../../transcripts/files.ts';
import { asObject, asString } from '../../transcripts/json.ts';

/** A chat's file name holds this much of its id. */
const NAMED_LENGTH = 8;

export function geminiHomeOf(cwd: string, env: Environment): string {
  return resolve(cwd, env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini');
}

/** The file that a conversation is being written to. A restart, as after folder trust, can begin a later one. */
export function findChat(home: string, cwd: string, id: string): string | undefined {
  const index = asObject(parseJson(ifPresent(() => readFileSync(join(home, 'projects.json'), 'utf8')) ?? ''));
  const project = asString(asObject(index.projects)[cwd]);
  if (!project) return undefined;
  const chats = join(home, 'tmp', project, 'chats');
  const name = listFolder(chats).findLast((file) => file.endsWith(`-${id.slice(0, NAMED_LENGTH)}.jsonl`));
  return name && join(chats, name);
}

/** All the files of this one's conversation, itself among them. */
export async function chatsLike(file: string): Promise<string[]> {
  const ending = file.slice(file.lastIndexOf('-'));
  return (await filesIn(dirname(file), /\.jsonl$/)).filter((other) => other.endsWith(ending));
}
