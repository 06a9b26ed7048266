import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { listEngines, locateEngine } from './lookup.ts';

it('suggests only installed engines for a name that it does not know', () => {
  const home = mkdtempSync(join(tmpdir(), 'farhand-lookup-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const env = { HOME: home, PATH: home, SHELL: '/bin/sh' };
  const installed = listEngines(home, env).flatMap((engine) => (engine.installed ? engine.name : []));
  expect(() => locateEngine(home, 'cluade', env)).toThrow(`Choose one of: ${installed.join(', ')}.`);
});
