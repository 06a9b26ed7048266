import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { planLaunch } from './launch.ts';
import { obstacleTo } from './transcript-place.ts';

const config = mkdtempSync(join(tmpdir(), 'farhand-place-'));
afterAll(() => rmSync(config, { recursive: true }));

it.each([
  ['/code/my_app.v2', '{"type":"assistant"}', undefined],
  ['/code/my_app.v2', '{"type":"assistant","cwd":"/code/my_app.v2"}\n{"cwd":"/tmp"}', undefined],
  ['/code/my/app-v2', '{"type":"assistant","cwd":"/code/my_app.v2"}', expect.stringContaining('another folder')],
  ['/code/elsewhere', '{"type":"assistant"}', expect.stringContaining('folder has moved')],
  ['/code/my_app.v2', '', 'its transcript is empty'],
  ['/code/my_app.v2', '<command-name>/clear</command-name>', expect.stringContaining('cleared')],
])('judges a resume in %s of the transcript %j', (cwd, text, obstacle) => {
  const folder = join(config, 'projects', '-code-my-app-v2');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'a.jsonl'), text);
  expect(obstacleTo(config, cwd, 'a').obstacle).toEqual(obstacle);
});

it('resumes in a folder with a decomposed name a conversation that is filed as on macOS', () => {
  const [composed, folder] = ['/code/caf\u00e9', join(config, 'projects', '-code-caf-')];
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'b.jsonl'), JSON.stringify({ type: 'assistant', cwd: composed }));
  expect(obstacleTo(config, composed.normalize('NFD'), 'b')).toEqual({});
});

it.each([
  ['written just now', {}, 'forked'],
  ['written long ago', { ageSeconds: 3600 }, 'resumed'],
  ['closed by Claude Code', { tail: '{"type":"cost-state"}\n' }, 'resumed'],
  ['left by a session of ours', { ageSeconds: 10, endedSecondsAgo: 5 }, 'resumed'],
  ['written since a session of ours left it', { endedSecondsAgo: 5 }, 'forked'],
  ['named only by a dead process', { pid: 2 ** 30 }, 'resumed'],
])('picks up a conversation that no live process names, %s', (id, given, continuity) => {
  const { ageSeconds = 0, tail = '', endedSecondsAgo, pid } = given;
  const ago = (seconds) => new Date(Date.now() - seconds * 1000);
  for (const folder of ['projects/-app', 'sessions']) mkdirSync(join(config, folder), { recursive: true });
  const file = join(config, 'projects/-app', `${id}.jsonl`);
  writeFileSync(file, `{"type":"assistant"}\n${tail}`);
  utimesSync(file, ago(ageSeconds), ago(ageSeconds));
  if (pid) writeFileSync(join(config, 'sessions', `${pid}.json`), JSON.stringify({ pid, sessionId: id }));
  const endedAt = () => endedSecondsAgo && ago(endedSecondsAgo).getTime();
  const request = { cwd: '/app', env: { CLAUDE_CONFIG_DIR: config }, hookPath: '/hook', conversationId: id, endedAt };
  expect(planLaunch(request).continuity).toBe(continuity);
});
