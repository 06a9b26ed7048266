import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { SessionRecord } from '../../host/contract.ts';
import { ifPresent, listFolder, readPart } from '../../os/files.ts';
import { byPlatform } from '../../os/platform.ts';
import { asString, parseEntry } from '../../transcripts/json.ts';
import type { LaunchPlan } from '../engine.ts';

/** Claude Code cuts a longer project folder name here and adds a hash. */
const PROJECT_NAME_LENGTH = 200;
/** A transcript with no turn in it is far smaller than this. */
const EMPTY_LIMIT_BYTES = 1024 * 1024;
const SEARCHED_BYTES = 1024 * 1024;
const TURN = /"type":\s*"assistant"|"kind":\s*"human"/;

/** On macOS, Claude Code composes a path's accents first. */
function projectName(cwd: string, composes: boolean = byPlatform({ linux: false, macos: true })): string {
  return (composes ? cwd.normalize() : cwd).replace(/[^a-zA-Z0-9]/g, '-');
}

function findTranscripts(configDir: string, cwd: string, conversationId: string): { all: string[]; own?: string } {
  const projects = join(configDir, 'projects');
  const all = listFolder(projects)
    .map((name) => join(projects, name, `${conversationId}.jsonl`))
    .filter((file) => existsSync(file));
  const start = (name: string): string => name.slice(0, PROJECT_NAME_LENGTH);
  const names = [projectName(cwd, false), projectName(cwd, true)].map(start);
  return { all, own: all.find((file) => names.includes(start(basename(dirname(file))))) };
}

/** Where a conversation is, or will be, written. Only a hook says for certain, so this is for when there is none. */
export function transcriptPath(configDir: string, cwd: string, conversationId: string): string | undefined {
  const { all, own } = findTranscripts(configDir, cwd, conversationId);
  if (all.length > 0) return own ?? (all.length === 1 ? all[0] : undefined);
  const name = projectName(cwd);
  return name.length > PROJECT_NAME_LENGTH ? undefined : join(configDir, 'projects', name, `${conversationId}.jsonl`);
}

/** The conversation that `claude --continue` would take up. */
export function latestConversation(configDir: string, cwd: string): string | undefined {
  const project = join(configDir, 'projects', projectName(cwd));
  return listFolder(project)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => ({
      id: basename(name, '.jsonl'),
      writtenAt: ifPresent(() => statSync(join(project, name)).mtimeMs) ?? 0,
    }))
    .sort((a, b) => b.writtenAt - a.writtenAt)[0]?.id;
}

/** A move to another folder takes the transcript along. */
export function locateTranscript(
  id: string,
  { engineHome = '', cwd }: SessionRecord,
  boundFile: string,
): string | undefined {
  return existsSync(boundFile) ? boundFile : findTranscripts(engineHome, cwd, id).all[0];
}

/** The values of one field in the entries of a part of a transcript. */
function valuesIn(text: string, field: string): string[] {
  return text
    .split('\n')
    .filter((line) => line.includes(`"${field}"`))
    .flatMap((line) => asString(parseEntry(line)?.[field]) || []);
}

/** The folder that a conversation last moved to, if it moved. Claude Code repeats its note of that near the end. */
export function folderMovedTo(file: string): string | undefined {
  const tail = ifPresent(() => readPart(file, Math.max(0, statSync(file).size - SEARCHED_BYTES), SEARCHED_BYTES));
  return valuesIn(tail ?? '', 'relocatedCwd').at(-1);
}

/** The folder that a conversation was last in. Paths such as `a-b/c` and `a/b-c` share a project folder, so its entries decide. */
function folderNamedIn(file: string): string | undefined {
  return folderMovedTo(file) ?? valuesIn(ifPresent(() => readPart(file, 0, SEARCHED_BYTES)) ?? '', 'cwd')[0];
}

/** The same for a conversation that is known by its id. */
export function folderOfConversation(configDir: string, cwd: string, id: string): string | undefined {
  const { all, own = all[0] } = findTranscripts(configDir, cwd, id);
  return own && folderNamedIn(own);
}

/** Empty if the conversation can be resumed in `cwd`. */
export function obstacleTo(configDir: string, cwd: string, id: string): Pick<LaunchPlan, 'obstacle' | 'cleared'> {
  const { all, own } = findTranscripts(configDir, cwd, id);
  if (all.length === 0) {
    return {
      obstacle: `its transcript is not under ${join(configDir, 'projects')}: it was deleted, or never had a prompt`,
    };
  }
  const text = own ? readPart(own, 0, EMPTY_LIMIT_BYTES) : '';
  if (!own || (folderNamedIn(own) ?? cwd).normalize() !== cwd.normalize()) {
    return { obstacle: `it was held in another folder than ${cwd}, or the folder has moved` };
  }
  if (statSync(own).size > EMPTY_LIMIT_BYTES || TURN.test(text)) return {};
  return text.includes('<command-name>/clear')
    ? { obstacle: 'it was cleared, and nothing has been said since', cleared: true }
    : { obstacle: 'its transcript is empty' };
}
