import { type EngineInfo, Failure } from '@farhand/protocol';
import { claude } from './claude/engine.ts';
import type { Engine } from './engine.ts';
import type { Environment } from './environment.ts';
import { findProgram, searchFolders } from './find-program.ts';
import { shell } from './shell/engine.ts';

/** In order of preference for a repo's default. */
const ENGINES: Engine[] = [claude, shell];

export function enginesWithConversations(): Engine[] {
  return ENGINES.filter((engine) => engine.conversations);
}

export function engineNamed(name: string): Engine {
  const engine = ENGINES.find((candidate) => candidate.name === name.trim().toLowerCase());
  if (engine) return engine;
  const names = ENGINES.map((known) => known.name).join(', ');
  throw new Failure('unsupported_engine', `There is no engine called ${name}. Choose one of: ${names}.`);
}

export function locateEngine(name: string, env: Environment): { engine: Engine; file: string } {
  const engine = engineNamed(name);
  const program = engine.program(env);
  const file = findProgram(program, env);
  if (file) return { engine, file };
  const folders = searchFolders(program, env).join(', ');
  throw new Failure(
    'unsupported_engine',
    `${engine.label} is not installed: found no ${program} in ${folders}. ${engine.installHint}`,
  );
}

export function listEngines(env: Environment): EngineInfo[] {
  return ENGINES.map(({ name, label, agent, program }) => ({
    name,
    label,
    agent,
    installed: findProgram(program(env), env) !== undefined,
  }));
}

export function defaultEngine(env: Environment): string {
  return listEngines(env).find((engine) => engine.agent && engine.installed)?.name ?? shell.name;
}
