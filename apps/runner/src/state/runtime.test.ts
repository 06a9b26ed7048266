import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { isRunnable } from '../os/files.ts';
import { runtimeFor } from './runtime.ts';

it("makes node-pty's helper for macOS runnable, and again after it has lost its mode", () => {
  const home = mkdtempSync(join(tmpdir(), 'farhand-test-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const name of ['host', 'acp-host', 'adapters', 'hook', 'tasks', 'check'])
    writeFileSync(`${home}/${name}.cjs`, '');
  const runtime = runtimeFor(home, home, 'darwin-arm64');
  const helper = join(runtime.folder, 'node_modules/node-pty/prebuilds/darwin-arm64/spawn-helper');
  runtime.install();
  expect(isRunnable(helper)).toBe(true);
  chmodSync(helper, 0o600);
  runtime.install();
  expect(isRunnable(helper)).toBe(true);
});
