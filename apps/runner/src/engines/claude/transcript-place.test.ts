import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { obstacleTo } from './transcript-place.ts';

const config = mkdtempSync(join(tmpdir(), 'farhand-place-'));
afterAll(() => rmSync(config, { recursive: true }));

it.each([
  ['/code/my_app.v2', '{"type":"assistant"}', undefined],
  ['/code/elsewhere', '{"type":"assistant"}', expect.stringContaining('folder has moved')],
  ['/code/my_app.v2', '', 'its transcript is empty'],
  ['/code/my_app.v2', '<command-name>/clear</command-name>', expect.stringContaining('cleared')],
])('judges a resume in %s of the transcript %j', (cwd, text, obstacle) => {
  const folder = join(config, 'projects', '-code-my-app-v2');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'a.jsonl'), text);
  expect(obstacleTo(config, cwd, 'a').obstacle).toEqual(obstacle);
});
