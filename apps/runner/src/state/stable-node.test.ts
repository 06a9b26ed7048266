import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { StableNode } from './stable-node.ts';

function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "farhand-test-it's $a "));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const place = (path) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    return join(dir, path);
  };
  const link = (path, to = process.execPath) => {
    symlinkSync(to, place(path));
    return join(dir, path);
  };
  return { dir, place, link };
}

const launch = (node) =>
  spawnSync(node.launcher, ['-p', '"ran " + process.argv[1]', 'a b'], { env: {}, encoding: 'utf8' });

it.each([
  ['nvm', '.nvm/versions/node/vVERSION/bin/node'],
  ['fnm', 'fnm/node-versions/vVERSION/installation/bin/node'],
  ['Volta', '.volta/tools/image/node/VERSION/bin/node'],
  ['asdf and mise', 'installs/nodejs/VERSION/bin/node'],
])('goes on to the next version under %s, with no daemon', (_, layout) => {
  const { dir, link } = scratch();
  const first = link(layout.replace('VERSION', '20.19.0'));
  const node = new StableNode(dir, first, '');
  node.install();
  link(layout.replace('VERSION', '22.1.0'));
  rmSync(first);
  expect(launch(node).stdout).toBe('ran a b\n');
  expect(node.find()).toBe(process.execPath);
});

it.each(['node', 'node@22'])("uses Homebrew's link to %s, which outlasts an upgrade", (formula) => {
  const { dir, link } = scratch();
  const first = link(`Cellar/${formula}/22.1.0_1/bin/node`);
  const opt = link(`opt/${formula}`, `../Cellar/${formula}/22.1.0_1`);
  const node = new StableNode(dir, first, '');
  node.install();
  for (const old of [first, opt]) rmSync(old);
  link(`Cellar/${formula}/22.2.0/bin/node`);
  link(`opt/${formula}`, `../Cellar/${formula}/22.2.0`);
  expect(launch(node).stdout).toBe('ran a b\n');
  expect(node.find()).toBe(join(opt, 'bin/node'));
});

it('passes over a Node that is too old, says that there is none, and takes one that comes to PATH', async () => {
  const { dir, place, link } = scratch();
  const asOld = `Object.defineProperty(process.versions, 'node', { value: '20.18.3' })`;
  writeFileSync(place('old/node'), `#!/bin/sh\nexec '${process.execPath}' "$1" "${asOld};$2"`, { mode: 0o755 });
  const node = new StableNode(dir, join(dir, 'gone/node'), `${dir}/old:${dir}/new`);
  node.install();
  expect(launch(node)).toMatchObject({ status: 127, stderr: expect.stringContaining('has been removed') });
  expect(() => node.find()).toThrow(/has been removed.*Install one/);
  expect(await node.exists()).toBe(false);
  link('new/node');
  expect(await node.exists()).toBe(true);
});
