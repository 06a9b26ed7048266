import { delimiter } from 'node:path';

import type { Environment } from '../os/child.ts';
import { PLATFORM } from '../os/platform.ts';
import { BUILT_IN } from './catalog.ts';

const DROPPED = [
  // Farhand's own settings and secrets.
  /^FARHAND_(?!HOME$)/,
  // They describe the terminal, or the agent, that the daemon happened to be started from.
  /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|TERMCAP|COLUMNS|LINES|TERM_PROGRAM|TERM_PROGRAM_VERSION|TERM_SESSION_ID)$/,
  ...BUILT_IN.flatMap((engine) => engine.sessionVariables ?? []),
  /^npm_/,
];
const SET_BY_NPM = /^(INIT_CWD|NODE|COLOR)$/;
const KEPT_BY_SERVICE = [
  /^(PATH|SHELL|LANG|LC_\w+|XDG_(CONFIG|DATA|STATE|CACHE)_HOME|NVM_DIR|FARHAND_(?!SESSION_|HOOK_)\w+)$/i,
  /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i,
];

/** npm puts every ancestor's `node_modules/.bin`, then its own `node-gyp-bin`, before the person's PATH. */
function withoutNpmEntries(path: string): string {
  const kept: string[] = [];
  for (const entry of path.split(delimiter)) {
    if (!entry.endsWith('/node-gyp-bin')) {
      kept.push(entry);
      continue;
    }
    const top = kept.lastIndexOf('/node_modules/.bin');
    if (top === -1) continue;
    // Each folder that npm added is the parent of the one before it.
    let first = top;
    while (isChildBin(kept[first - 1], kept[first])) first--;
    kept.length = first;
  }
  return kept.join(delimiter);
}

function isChildBin(child: string | undefined, parent: string | undefined): boolean {
  return child?.replace(/\/[^/]+(?=\/node_modules\/\.bin$)/, '') === parent && child !== parent;
}

/** The daemon's environment as the person's own terminal would have it, with nothing of Farhand's. */
export function engineEnvironment(inherited: NodeJS.ProcessEnv): Environment {
  const dropped = inherited.npm_execpath ? [...DROPPED, SET_BY_NPM] : DROPPED;
  const env: Environment = {};
  for (const [name, value] of Object.entries(inherited)) {
    if (value !== undefined && !dropped.some((pattern) => pattern.test(name))) env[name] = value;
  }
  env.PATH = withoutNpmEntries(env.PATH ?? '/usr/local/bin:/usr/bin:/bin');
  // A service manager gives no locale, and a shell without one mangles everything but ASCII.
  if (!env.LANG && !env.LC_ALL && !env.LC_CTYPE) env.LANG = PLATFORM.locale;
  return { ...env, TERM: 'xterm-256color', COLORTERM: 'truecolor' };
}

/** A service starts with almost no variables. It gets those that say where things are, and no agent's API key. */
export function serviceEnvironment(env: NodeJS.ProcessEnv): Environment {
  const isKept = (name: string): boolean =>
    KEPT_BY_SERVICE.some((pattern) => pattern.test(name)) || BUILT_IN.some((engine) => engine.homeVariable === name);
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isKept(name) ? [[name, value]] : [])),
  );
}
