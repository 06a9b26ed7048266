import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SessionRecord } from '../../host/contract.ts';
import type { Environment } from '../../os/child.ts';
import { firstOfEachName, fromTable, projectFolders, readSkills } from '../command-files.ts';
import type { EngineCommand } from '../engine.ts';

const SKILL_DEPTH = 5;

/** Those that only change how its terminal looks are left out. */
const BUILT_IN = fromTable({
  cd: 'Work in another folder from now on',
  clear: 'Begin again with an empty conversation and screen',
  compact: 'Replace the conversation with a summary, to make room',
  config: 'Change its settings',
  diff: 'See what is not committed',
  exit: 'End this session',
  export: 'Save the conversation to a file',
  fork: 'Go on in a copy of this conversation',
  goal: 'Give it an aim to keep working towards',
  hooks: 'See which hooks are set',
  init: 'Write an AGENTS.md for this project',
  logout: 'Sign out',
  mcp: 'See its MCP servers and their tools',
  memories: 'Choose what it remembers between conversations',
  model: 'Choose a model, which may become your default',
  new: 'Begin again with an empty conversation',
  permissions: 'Choose what needs no approval',
  plan: 'Plan before changing anything',
  presets: 'Pick one of the prompts that you saved',
  ps: 'See what runs in the background',
  pwd: 'See which folder it works in',
  recap: 'Say briefly what has happened',
  rename: 'Give the conversation a name',
  resume: 'Switch to an earlier conversation',
  review: 'Look for bugs in the changes',
  skills: 'See which skills it has',
  status: 'See its model, permissions and tokens used',
  stop: 'End what runs in the background',
  warnings: 'See what it has warned about',
});

/** People add skills to Codex, and not commands. A message calls one as `$name`. */
export async function listCommands({ cwd, engineHome }: SessionRecord, env: Environment): Promise<EngineCommand[]> {
  const folders = [
    ...projectFolders(cwd).flatMap((folder) => [join(folder, '.agents'), join(folder, '.codex')]),
    join(env.HOME ?? homedir(), '.agents'),
    ...(engineHome ? [engineHome] : []),
  ];
  const found = await Promise.all(folders.map((folder) => readSkills(join(folder, 'skills'), SKILL_DEPTH)));
  const skills = found.flat().map(({ name, description }) => ({ name, description, text: `$${name}` }));
  return [...BUILT_IN, ...firstOfEachName(skills)];
}
