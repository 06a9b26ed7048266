import { expect, it } from 'vitest';
import { BUILT_IN } from '../engines/catalog.ts';
import { claude } from '../engines/claude/engine.ts';
import { codex } from '../engines/codex/engine.ts';
import { shell } from '../engines/shell/engine.ts';
import { choose, parseAllowed } from './choices.ts';

const repo = { path: '/app', name: 'app', engine: 'codex', mode: 'workspace-write', models: { claude: ['opus'] } };

it('reads a list as people type it', () => {
  expect(parseAllowed('model', ' opus, Codex:gpt-5 llama3:8b,opus,', 'claude', BUILT_IN)).toEqual({
    claude: ['opus', 'llama3:8b'],
    codex: ['gpt-5'],
  });
  expect(parseAllowed('mode', 'ACCEPTEDITS', 'claude', BUILT_IN)).toEqual({ claude: ['acceptEdits'] });
  expect(parseAllowed('mode', '', 'claude', BUILT_IN)).toBeUndefined();
  expect(() => parseAllowed('mode', 'yolo', 'claude', BUILT_IN)).toThrow('Choose from: manual');
  expect(() => parseAllowed('model', 'claude:--print', 'claude', BUILT_IN)).toThrow('is no model');
});

it('refuses whatever the owner did not allow for that engine', () => {
  expect(choose(repo, claude, { model: 'Opus' })).toEqual({ model: 'opus', mode: undefined });
  expect(choose(repo, codex, {}).mode).toBe('workspace-write');
  expect(choose(repo, codex, { mode: 'read-only' }).mode).toBe('read-only');
  for (const [engine, asked] of [
    [codex, { model: 'opus' }],
    [shell, { model: 'opus' }],
    [claude, { mode: 'bypassPermissions' }],
  ]) {
    expect(() => choose(repo, engine, asked)).toThrow('does not allow');
  }
});
