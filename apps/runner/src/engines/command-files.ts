import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { unlessUnreadable, walkFolder } from '../os/walk-folder.ts';
import type { EngineCommand } from './engine.ts';

const MAX_ENTRIES = 2000;
const MAX_FILE_BYTES = 256 * 1024;
const FRONT_MATTER = /^---[ \t]*\n(?:(.*?)\n)?---[ \t]*(?:\n|$)/s;

interface Described extends EngineCommand {
  /** Its front matter. */
  fields: Record<string, string | undefined>;
}

/** Undefined for what is not a small file. Reading a pipe would never end. */
async function readSmallFile(path: string): Promise<string | undefined> {
  const found = await stat(path).catch(unlessUnreadable);
  if (!found?.isFile() || found.size > MAX_FILE_BYTES) return undefined;
  const text = await readFile(path, 'utf8').catch(unlessUnreadable);
  return text?.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** The files under `folder` that end with `suffix`, down to `depth` folders. Each `path` is relative and lacks the suffix. */
export async function readFilesIn(
  folder: string,
  suffix: string,
  depth = 5,
): Promise<{ path: string; text: string }[]> {
  const enters = (name: string, at: number): boolean => at <= depth && name !== '.git' && name !== 'node_modules';
  const files = [];
  for (const path of (await walkFolder(folder, { limit: MAX_ENTRIES, enters, followsLinks: true })).sort()) {
    const text = path.endsWith(suffix) ? await readSmallFile(join(folder, path)) : undefined;
    if (text !== undefined) files.push({ path: path.slice(0, -suffix.length), text });
  }
  return files;
}

/** Not read as YAML, since agents accept what is not, such as a colon in a description. Each value becomes one line. */
function parseFields(source: string): Described['fields'] {
  const fields = [...source.matchAll(/^([\w-]+):[ \t]*(?:[>|][+-]?$)?(.*(?:\n(?:[ \t].*|$))*)/gm)];
  const plain = (value = ''): string =>
    value
      .replace(/\s+/g, ' ')
      .trim()
      .replace(/^(["'])(.*)\1$/, '$2');
  return Object.fromEntries(fields.map(([, key, value]) => [key, plain(value)]));
}

/** With no description in its front matter, its first line stands for one. */
export function describeMarkdown(name: string, text: string): Described {
  const [head = '', source = ''] = FRONT_MATTER.exec(text) ?? [];
  const fields = parseFields(source);
  const firstLine = /[^\s#].*/.exec(text.slice(head.length))?.[0] ?? '';
  return { name, description: fields.description || firstLine, fields };
}

/** Each is a folder with a SKILL.md. */
export async function readSkills(folder: string, depth = 1): Promise<Described[]> {
  return (await readFilesIn(folder, '/SKILL.md', depth)).map(({ path, text }) => {
    const skill = describeMarkdown(basename(path), text);
    return { ...skill, name: skill.fields.name || skill.name };
  });
}

/** A folder and those above it, up to the top of its checkout. Outside git, only itself. */
export function projectFolders(cwd: string): string[] {
  const folders = [cwd];
  for (let folder = cwd; !existsSync(join(folder, '.git')); folder = dirname(folder)) {
    if (folder === dirname(folder)) return [cwd];
    folders.push(dirname(folder));
  }
  return folders;
}

export function fromTable(descriptions: Record<string, string>): EngineCommand[] {
  return Object.entries(descriptions).map(([name, description]) => ({ name, description }));
}

export function firstOfEachName(commands: EngineCommand[]): EngineCommand[] {
  return commands.filter(({ name }, index) => commands.findIndex((other) => other.name === name) === index);
}
