import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { LINK_VERSION } from '../../packages/protocol/src/link.ts';
import { BUILD_FILE, DIST, idOf, PTY_FOLDER, readFiles } from './src/package/contents.ts';

const ROOT = resolve('../..');
const PTY_FILE = /^(LICENSE|lib\/.*\.js|prebuilds\/(darwin|linux)-.*)$/;
/** Hidden files, and what only drizzle-kit reads. */
const LEFT_OUT = /(^|\/)\.|_snapshot\.json$/;

const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

function filesIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => statSync(join(folder, name)).isFile()).sort();
}

/** Its binaries for Linux and macOS, with no install script. The container image has no node_modules to take them from. */
function copyPty(): void {
  const manifest = createRequire(join(ROOT, 'package.json')).resolve('node-pty/package.json');
  const [source, target] = [dirname(manifest), join(ROOT, PTY_FOLDER)];
  for (const name of filesIn(source)) if (PTY_FILE.test(name)) cpSync(join(source, name), join(target, name));
  const { name, version, license, main } = readJson(manifest);
  writeFileSync(join(target, 'package.json'), JSON.stringify({ name, version, license, main }));
}

function sourceTime(): number {
  const git = ['--git-dir', join(ROOT, '.git'), 'log', '-1', '--no-show-signature', '--format=%ct'];
  return Number(spawnSync('git', git, { encoding: 'utf8' }).stdout) * 1000 || Date.now();
}

/** The build's last step. It lists the files of the package that a server offers, and names the build after them. */
export function describeBuild(): void {
  copyPty();
  const built = filesIn(join(ROOT, DIST)).map((name) => `${DIST}/${name}`);
  const files = ['LICENSE', 'bin/farhand.js', ...built.filter((name) => !LEFT_OUT.test(name) && name !== BUILD_FILE)];
  const { version } = readJson(join(ROOT, 'package.json'));
  const build = { id: idOf(readFiles(ROOT, files)), version, linkVersion: LINK_VERSION, time: sourceTime() };
  writeFileSync(join(ROOT, BUILD_FILE), JSON.stringify({ ...build, files }));
}
