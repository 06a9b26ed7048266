import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type EngineInfo, EngineName, Failure } from '@farhand/protocol';
import { replaceFile } from '../os/files.ts';
import { offersFile } from './acp/offers.ts';
import { BUILT_IN } from './catalog.ts';
import { CustomEngine, customEngineFile, readCustomEngines } from './custom/store.ts';
import { engineEnvironment } from './environment.ts';
import { findProgram } from './find-program.ts';
import { listEngines } from './lookup.ts';

type EngineSettings = Pick<CustomEngine, 'name' | 'command'> & Partial<CustomEngine>;

function customName(typed: string): string {
  const { data: name, error } = EngineName.safeParse(typed);
  if (error) throw new Failure('invalid_request', `${error.issues[0]?.message} Choose another.`);
  if (BUILT_IN.some((engine) => engine.name === name && engine.supports.terminal)) {
    throw new Failure('conflict', `${name} is built in, so it can be neither added nor removed. Use another name.`);
  }
  return name;
}

/** Another program now has this name. What an added agent offered is kept, so that its sessions resume if it comes back. */
function forgetBuiltInOffers(home: string, name: string): void {
  if (BUILT_IN.some((engine) => engine.name === name)) rmSync(offersFile(home, name), { force: true });
}

export function machineEngines(home: string): EngineInfo[] {
  return listEngines(home, engineEnvironment(process.env));
}

/** Adding a name again replaces it. The program is stored by its full path, since a daemon's PATH may differ. */
export function addEngine(home: string, settings: EngineSettings): CustomEngine {
  const name = customName(settings.name);
  const [typed = '', ...args] = settings.command;
  const program = typed.includes('/') ? resolve(typed.replace(/^~(?=\/)/, () => homedir())) : typed;
  const file = findProgram(program, engineEnvironment(process.env));
  if (!file) {
    const remedy = 'Give a program on PATH or its path, then each argument as a word of its own.';
    throw new Failure('unsupported_engine', `Found no program to run called "${program}". ${remedy}`);
  }
  const label = settings.label?.trim() || name;
  const kind = settings.acp ? { agent: true, acp: true } : { agent: !!settings.agent };
  const { data: engine } = CustomEngine.safeParse({ name, label, ...kind, command: [file, ...args] });
  if (!engine) throw new Failure('invalid_request', "An engine's label is up to 100 characters. Choose a shorter one.");
  forgetBuiltInOffers(home, name);
  replaceFile(customEngineFile(home, name), `${JSON.stringify(engine, null, 2)}\n`);
  return engine;
}

/** It also removes one whose file is damaged. */
export function removeEngine(home: string, typed: string): Pick<CustomEngine, 'name'> {
  const name = customName(typed);
  const file = customEngineFile(home, name);
  const added = readCustomEngines(home).items;
  if (!existsSync(file)) {
    const known = added.map((other) => other.name).join(', ') || 'none';
    throw new Failure('not_found', `No engine called ${name} was added here. This machine added: ${known}.`);
  }
  rmSync(file);
  forgetBuiltInOffers(home, name);
  return added.find((engine) => engine.name === name) ?? { name };
}
