import { dirname, join } from 'node:path';
import type { SessionRecord } from '../../host/contract.ts';
import { firstOfEachName, fromTable, readFilesIn, readSkills } from '../command-files.ts';
import type { EngineCommand } from '../engine.ts';

const BUILT_IN = fromTable({
  about: 'See its version',
  agents: 'See and change its subagents',
  auth: 'Sign in or out',
  chat: 'Save a conversation, or switch to a saved one',
  clear: 'Begin again with an empty conversation',
  commands: 'List your own commands, or read them from disk again',
  compress: 'Replace the conversation with a summary, to make room',
  directory: 'See or add to the folders that it works in',
  'export-session': 'Save the conversation to a file',
  extensions: 'Add or remove extensions',
  help: 'List everything that it can do',
  hooks: 'See which hooks are set',
  init: 'Write a GEMINI.md for this project',
  mcp: 'See and change its MCP servers',
  memory: 'See the instructions that it remembers',
  model: 'Choose a model',
  permissions: 'Choose whether this folder is trusted',
  plan: 'Plan before changing anything',
  policies: 'See which tools need no approval',
  quit: 'End this session',
  resume: 'Switch to an earlier conversation',
  rewind: 'Go back to an earlier message',
  settings: 'Change its settings',
  skills: 'See which skills it has',
  stats: 'See the tokens and time that were used',
  tasks: 'See what runs in the background',
  tools: 'See which tools it has',
});

/** Built in, and of no use from afar. An added command cannot have their names either. */
const UNLISTED =
  'bug bug-memory copy docs editor footer gemma ide privacy setup-github shortcuts terminal-setup theme vim'.split(' ');

/** Only the top-level `description` of a TOML file is wanted. A prompt may hold lines that look like it. */
const TOML_STRING = /^[ \t]*([\w-]+)[ \t]*=[ \t]*(?:"""(.*?)"""|'''(.*?)'''|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)')/gms;

function describe(toml: string): string {
  const values = new Map([...toml.matchAll(TOML_STRING)].map(([, key, ...forms]) => [key, forms.join('')]));
  return (values.get('description') ?? values.get('prompt') ?? '').replace(/\\(["\\])/g, '$1');
}

async function commandsIn(root: string, scope: string): Promise<(EngineCommand & { scope: string })[]> {
  const nameOf = (path: string): string => path.replace(/[^\w./-]/g, '_').replaceAll('/', ':');
  const files = await readFilesIn(join(root, '.gemini', 'commands'), '.toml');
  return files.map(({ path, text }) => ({ name: nameOf(path), description: describe(text), scope }));
}

/** An added command whose name is taken twice runs only as `user.name` or `workspace.name`. */
export async function listCommands({ cwd, engineHome }: SessionRecord): Promise<EngineCommand[]> {
  const home = engineHome ? dirname(engineHome) : cwd;
  const added = [...(await commandsIn(home, 'user')), ...(home === cwd ? [] : await commandsIn(cwd, 'workspace'))];
  const skillFolders = [cwd, home].flatMap((root) => [join(root, '.agents/skills'), join(root, '.gemini/skills')]);
  const found = (await Promise.all(skillFolders.map((folder) => readSkills(folder)))).flat();
  const skills = firstOfEachName(found.map((skill) => ({ ...skill, name: skill.name.replace(/\s+/g, '-') })));

  const names = [...UNLISTED, ...[...BUILT_IN, ...added, ...skills].map(({ name }) => name)];
  const isUnique = (name: string): boolean => names.indexOf(name) === names.lastIndexOf(name);
  return [
    ...BUILT_IN,
    ...added.map(({ name, description, scope }) => ({ name: isUnique(name) ? name : `${scope}.${name}`, description })),
    ...skills.filter(({ name }) => isUnique(name)),
  ];
}
