import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { taskObstacleIn } from './settings.ts';

it.each([
  ['managed-mcp.json', '{"mcpServers":{}}', true],
  ['managed-settings.json', '\uFEFF{\r\n"disableSideloadFlags": true\r\n}', true],
  ['managed-settings.d/10-mcp.json', '{"disableSideloadFlags":true}', true],
  ['managed-settings.json', '{"disableSideloadFlags":false}', false],
  ['managed-settings.json', '{', false],
])("judges a company's %s that holds %j", (name, text, forbids) => {
  const folder = mkdtempSync(join(tmpdir(), 'farhand-policy-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  expect(taskObstacleIn(join(folder, 'config'), folder)).toEqual(forbids ? expect.stringContaining(file) : undefined);
});
