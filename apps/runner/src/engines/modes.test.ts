import { expect, it } from 'vitest';
import { codex } from './codex/engine.ts';

const argsFor = (mode, isRepoEngine) =>
  codex.plan({ cwd: '/app', env: { HOME: '/nowhere' }, hookPath: '/hook', mode, isRepoEngine }).args;

it("takes the repo's mode in any letter case", () => {
  expect(argsFor('Workspace-Write', true)).toContain('workspace-write');
});

it("asks first where the repo's mode is another engine's", () => {
  expect(argsFor('bypassPermissions', false)).toEqual(argsFor(undefined, true));
  expect(argsFor(undefined, true)).toEqual(expect.arrayContaining(['--no-daemon', 'on-request', 'read-only']));
});

it("names the choices when the repo's own engine has no such mode", () => {
  expect(() => argsFor('yolo', true)).toThrow(/no permission mode called yolo.*read-only, plan, workspace-write/);
});
