import { type EngineInfo, Failure } from '@farhand/protocol';
import type { SessionRecord } from '../host/contract.ts';
import type { Environment } from '../os/child.ts';
import { readOffers } from './acp/offers.ts';
import { BUILT_IN, FALLBACK_ENGINE } from './catalog.ts';
import { customEngine } from './custom/engine.ts';
import { readCustomEngines } from './custom/store.ts';
import type { Engine } from './engine.ts';
import { findProgram, searchFolders } from './find-program.ts';

/** One that the machine's owner added takes the place of an ACP agent of that name. */
export function enginesOf(home: string): Engine[] {
  const added = readCustomEngines(home).items.map(customEngine);
  const builtIn = BUILT_IN.filter(({ name }) => !added.some((engine) => engine.name === name));
  return [...builtIn, ...added].map((engine) => engine.withOffers?.(readOffers(home, engine.name)) ?? engine);
}

export function isInstalled({ program }: Engine, env: Environment): boolean {
  return findProgram(program(env), env) !== undefined;
}

export function engineNamed(
  name: string,
  among: Engine[] = BUILT_IN,
  isSuggested: (engine: Engine) => boolean = () => true,
): Engine {
  const engine = among.find((candidate) => candidate.name === name.trim().toLowerCase());
  if (engine) return engine;
  const names = among
    .filter(isSuggested)
    .map((known) => known.name)
    .join(', ');
  throw new Failure('unsupported_engine', `There is no engine called ${name}. Choose one of: ${names}.`);
}

/** A session's record describes a custom engine, so the session outlives that engine's removal. */
export function engineOfSession({ engine: name, custom }: SessionRecord): Engine {
  return custom ? customEngine({ ...custom, name, command: [] }) : engineNamed(name);
}

export function locateEngine(home: string, name: string, env: Environment): { engine: Engine; file: string } {
  const engine = engineNamed(name, enginesOf(home), (each) => isInstalled(each, env));
  const program = engine.program(env);
  const file = findProgram(program, env);
  if (file) return { engine, file };
  const folders = searchFolders(program, env).join(', ');
  throw new Failure(
    'unsupported_engine',
    `${engine.label} is not installed: found no ${program} in ${folders}. ${engine.installHint}`,
  );
}

export function listEngines(home: string, env: Environment, engines: Engine[] = enginesOf(home)): EngineInfo[] {
  return engines.map((engine) => {
    const { name, label, agent, supports } = engine;
    return { name, label, agent, installed: isInstalled(engine, env), supports };
  });
}

export function defaultEngine(home: string, env: Environment): string {
  const isUsable = (engine: Engine): boolean => engine.agent && !engine.untested && isInstalled(engine, env);
  return (enginesOf(home).find(isUsable) ?? FALLBACK_ENGINE).name;
}
