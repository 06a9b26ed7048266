import { join } from 'node:path';
import { Build, Failure } from '@farhand/protocol';
import { readJson } from '@farhand/runner/state';
import { PACKAGE_ROOT } from '../install.ts';
import { BUILD_FILE } from './contents.ts';

/** Undefined where there is no copy, or one of a release that names no build. */
export function buildIn(root: string): Build | undefined {
  return readJson(join(root, BUILD_FILE), Build);
}

export function ownBuild(): Build {
  const build = buildIn(PACKAGE_ROOT);
  if (build) return build;
  const cause = `${join(PACKAGE_ROOT, BUILD_FILE)} is missing or damaged.`;
  throw new Failure('unavailable', `${cause} Run \`npm run build\`, or reinstall Farhand.`);
}
