import { join } from 'node:path';
import type { SessionRecord } from '../../host/contract.ts';
import {
  describeMarkdown,
  firstOfEachName,
  fromTable,
  projectFolders,
  readFilesIn,
  readSkills,
} from '../command-files.ts';
import type { EngineCommand } from '../engine.ts';

/** Those that only change how its terminal looks are left out. */
const BUILT_IN = fromTable({
  'add-dir': 'Let it work in one more folder',
  batch: 'Split a big change among several agents',
  branch: 'Go on in a copy of this conversation',
  btw: 'Ask something aside from the current work',
  cd: 'Work in another folder from now on',
  clear: 'Begin again with an empty conversation',
  'code-review': 'Look for bugs in the changes or a pull request',
  compact: 'Replace the conversation with a summary, to make room',
  config: 'Change its settings',
  context: 'See what takes up the context window',
  diff: 'See what is not committed',
  doctor: 'Find problems in how it is set up',
  effort: 'Choose how hard the model thinks',
  exit: 'End this session',
  export: 'Save the conversation to a file',
  fast: 'Turn faster replies on or off',
  goal: 'Give it a condition to meet before it stops',
  help: 'List everything that it can do',
  hooks: 'See which hooks are set',
  init: 'Write a CLAUDE.md for this project',
  login: 'Sign in',
  logout: 'Sign out',
  loop: 'Send a prompt again and again, on a timer',
  mcp: 'See and change its MCP servers',
  memory: 'Change the instructions that it remembers',
  model: 'Choose a model, which may become your default',
  'output-style': 'Choose how it words its replies',
  permissions: 'Choose which tools need no approval',
  plan: 'Plan before changing anything',
  plugin: 'Add or remove plugins',
  recap: 'Say in one line what has happened',
  'reload-skills': 'Read the skills from disk again',
  rename: 'Give the conversation a name',
  resume: 'Switch to an earlier conversation',
  rewind: 'Go back to an earlier message',
  'security-review': "Look for security holes in this branch's changes",
  simplify: 'Tidy the code that was changed',
  skills: 'See which skills it has',
  status: 'See its version, account and model',
  tasks: 'See what runs in the background',
  usage: 'See what this has cost, and what is left of the plan',
  verify: 'Try out the change',
});

/** A command in a subfolder is named `folder:name`. */
async function addedIn(configFolder: string): Promise<EngineCommand[]> {
  const files = await readFilesIn(join(configFolder, 'commands'), '.md');
  const commands = files.map(({ path, text }) => describeMarkdown(path.replaceAll('/', ':'), text));
  const skills = await readSkills(join(configFolder, 'skills'));
  return [...skills, ...commands].filter(({ fields }) => fields['user-invocable'] !== 'false');
}

/** The user's own command wins over the project's. */
export async function listCommands({ cwd, engineHome }: SessionRecord): Promise<EngineCommand[]> {
  const folders = [engineHome ?? [], projectFolders(cwd).map((folder) => join(folder, '.claude'))].flat();
  return firstOfEachName([...(await Promise.all(folders.map(addedIn))).flat(), ...BUILT_IN]);
}
