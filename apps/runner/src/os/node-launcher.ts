import { delimiter, isAbsolute, join } from 'node:path';
import { shellWord } from '@farhand/protocol';
import { isRunnable } from './files.ts';

export const NODE_IS_GONE =
  'The Node that Farhand was started with has been removed, and no other of version 20.19 or later was found. ' +
  'Install one, then restart the runner, or run `farhand runner install` again if it is a service.';

const HOMEBREW_KEG = /\/Cellar\/(node[^/]*)\/[^/]+\/bin\/node$/;
/** nvm, fnm, Volta, asdf and mise each keep a version in a folder of that name, beside the others. */
const VERSION_FOLDER = /^(.*\/)v?\d+\.\d+\.\d+(\/(?:installation\/)?bin\/node)$/;
/** Prints the real program, since what was found may be a version manager's shim. */
const PROBE =
  'const [a,b]=process.versions.node.split(".");if(a>20||a==20&&b>=19)process.stdout.write(process.execPath)';

/** Homebrew deletes a version's folder when it upgrades, and keeps a link to the present one. */
export function lastingPath(node: string): string {
  const link = node.replace(HOMEBREW_KEG, '/opt/$1/bin/node');
  return isRunnable(link) ? link : node;
}

/**
 * A shell script that runs `node` with its arguments. If that has gone, it takes another version from the same version
 * manager, or else from `PATH`. It needs no variables and no daemon.
 */
export function launcherScript(node: string, PATH: string): string {
  const [, versions, rest] = VERSION_FOLDER.exec(node) ?? [];
  const onPath = PATH.split(delimiter).filter(isAbsolute);
  const others = [
    ...(versions ? [`${shellWord(versions)}*${rest}`] : []),
    ...onPath.map((folder) => shellWord(join(folder, 'node'))),
  ];
  return `#!/bin/sh
[ -x ${shellWord(node)} ] && exec ${shellWord(node)} "$@"
for farhand_node in ${others.join(' ')}; do
  [ -x "$farhand_node" ] || continue
  farhand_node=$("$farhand_node" -e ${shellWord(PROBE)} </dev/null 2>/dev/null)
  [ -x "$farhand_node" ] && exec "$farhand_node" "$@"
done
echo ${shellWord(NODE_IS_GONE)} >&2
exit 127
`;
}
