import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import type { OwnPackage } from '@farhand/api';
import { type Build, Failure } from '@farhand/protocol';
import { ifPresent, readJson } from '@farhand/runner/state';
import { z } from 'zod';
import manifest from '../../../../package.json' with { type: 'json' };
import { PACKAGE_ROOT } from '../install.ts';
import { ownBuild } from './build.ts';
import { BUILD_FILE, COMMAND_FILE, idOf, type PackageFile, PTY_FOLDER, readFiles } from './contents.ts';

/** The same for every file, and no owner, so that each node of a build gives the same bytes. */
const ANONYMOUS = { type: 'content', mtime: new Date('2000-01-01T00:00:00Z'), uid: 0, gid: 0 } as const;

function jsonFile(name: string, value: object): PackageFile {
  return { name, content: Buffer.from(`${JSON.stringify(value, null, 2)}\n`) };
}

/** It has no script, and holds its one dependency, so installing it asks nothing of a registry. Postgres is left out. */
function packageManifest(): PackageFile {
  const { name, version, description, license, type, bin, engines } = manifest;
  const pty = { dependencies: { 'node-pty': manifest.dependencies['node-pty'] }, bundleDependencies: ['node-pty'] };
  return jsonFile('package.json', { name, version, description, license, type, bin, engines, ...pty });
}

async function pack(build: Build, files: PackageFile[]): Promise<Uint8Array> {
  if (idOf(files) !== build.id) {
    const cause = "This server's files were not those of its build when it started, so it has no package to offer.";
    throw new Failure('unavailable', `${cause} Its operator must build or install it again, and restart it.`);
  }
  const pty = files
    .filter(({ name }) => name.startsWith(`${PTY_FOLDER}/`))
    .map(({ name, content }) => ({ name: name.replace(PTY_FOLDER, 'node_modules/node-pty'), content }));
  const described = jsonFile(BUILD_FILE, { ...build, files: files.map(({ name }) => name) });
  const entries = [packageManifest(), described, ...files, ...pty].map(({ name, content }) => {
    const mode = name === COMMAND_FILE || name.endsWith('/spawn-helper') ? 0o755 : 0o644;
    return { ...ANONYMOUS, target: `package/${name}`, content, mode };
  });
  const { packTar } = await import('modern-tar/fs');
  return buffer(packTar(entries).compose(createGzip()));
}

/** Reads this copy's files now, since a checkout may be built again under a server. They are packed when first asked for. */
export function ownPackage(): OwnPackage {
  const build = ownBuild();
  const names = readJson(join(PACKAGE_ROOT, BUILD_FILE), z.object({ files: z.array(z.string()) }))?.files ?? [];
  const files = ifPresent(() => readFiles(PACKAGE_ROOT, names)) ?? [];
  let packed: Promise<Uint8Array> | undefined;
  return {
    build,
    nodeVersion: manifest.engines.node.replace('>=', ''),
    tarball: () => (packed ??= pack(build, files.splice(0))),
  };
}
