import { ChoiceName, type Choices, Failure, findChoice, requireChoice } from '@farhand/protocol';
import type { Engine } from '../engines/engine.ts';

type ByEngine = Record<string, string[]>;

/** The part of a repo's settings that says what a session may be started with. */
type Allowed = { engine: string; mode?: string; modes?: ByEngine; models?: ByEngine };

/** Reads a list such as `NAME, ENGINE:NAME`. A name with no engine before it is for the repo's own. */
export function parseAllowed(
  kind: 'model' | 'mode',
  list: string,
  repoEngine: string,
  engines: Engine[],
): ByEngine | undefined {
  const allowed: ByEngine = {};
  for (const item of list.split(/[\s,]+/).filter(Boolean)) {
    // A model's own name may have a colon too.
    const named = engines.find(({ name }) => item.toLowerCase().startsWith(`${name}:`));
    const engine = named?.name ?? repoEngine;
    const typed = ChoiceName.safeParse(named ? item.slice(engine.length + 1) : item);
    if (!typed.success)
      throw new Failure('invalid_request', `"${item}" is no ${kind}. ${typed.error.issues[0]?.message}`);
    const modes = engines.find(({ name }) => name === engine)?.modes;
    if (!modes) {
      const example = `${engines.find((other) => other.modes)?.name}:${typed.data}`;
      throw new Failure('invalid_request', `${engine} has no ${kind}s. Name the engine, as in ${example}.`);
    }
    // An agent that has yet to say which modes it has refuses a wrong one as it starts.
    const name = kind === 'model' || modes.length === 0 ? typed.data : findChoice(modes, typed.data);
    if (!name)
      throw new Failure(
        'invalid_request',
        `${engine} has no mode called ${typed.data}. Choose from: ${modes.join(', ')}.`,
      );
    allowed[engine] = [...new Set([...(allowed[engine] ?? []), name])];
  }
  return Object.keys(allowed).length > 0 ? allowed : undefined;
}

/** A repo's default mode was chosen for its default engine. Another engine uses it only if it has that mode. */
function defaultMode({ mode, engine }: Allowed, { name, modes = [] }: Engine): string | undefined {
  return mode && (findChoice(modes, mode) ?? (name === engine ? mode : undefined));
}

/** Asking first is always allowed, and so is anything stricter. */
export function choicesIn(repo: Allowed, engines: Engine[]): Choices {
  const entries = engines.flatMap((engine) => {
    const { name, modes: [usual] = [], strictModes = [], models = [], mayNotAsk } = engine;
    const modes = [defaultMode(repo, engine) ?? usual, usual, ...strictModes, ...(repo.modes?.[name] ?? [])];
    const choices = {
      models: repo.models?.[name] ?? models,
      anyModel: (engine.withOffers && !repo.models?.[name]) || undefined,
      modes: [...new Set(modes)].filter((mode) => mode !== undefined),
      askFirst: mayNotAsk ? undefined : usual,
    };
    return engine.modes ? [[name, choices]] : [];
  });
  return Object.fromEntries(entries);
}

/** Checks a request against what the machine's owner allows. */
export function choose(
  repo: Allowed,
  engine: Engine,
  { model, mode }: { model?: string; mode?: string },
): { model: string | undefined; mode: string | undefined } {
  const choices = choicesIn(repo, [engine]);
  return {
    model: model && requireChoice(choices, engine.name, 'model', model),
    mode: mode ? requireChoice(choices, engine.name, 'mode', mode) : defaultMode(repo, engine),
  };
}
