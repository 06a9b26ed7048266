import { randomUUID } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { claudePrompt, jsonLines, scratchFile, scratchFolder } from '../../../../tests/engines/support/transcripts.ts';
import { listClaudeConversations } from '../engines/claude/transcript-list.ts';
import { listCodexConversations } from '../engines/codex/transcript-list.ts';

function writeClaude(home, { id, cwd, prompt, name, rest }) {
  const file = join(home, 'projects', cwd.replace(/[^a-z0-9]/gi, '-'), `${id}.jsonl`);
  const title = name
    ? [
        { type: 'custom-title', customTitle: name },
        { type: 'ai-title', aiTitle: 'Guessed' },
      ]
    : [];
  return scratchFile(jsonLines([{ type: 'mode' }, claudePrompt('u', prompt, { cwd }), ...rest, ...title]), file);
}

function writeCodex(home, { id, cwd, prompt, name, rest }) {
  if (name)
    scratchFile(
      jsonLines([
        { id, thread_name: 'Guessed' },
        { id, thread_name: name },
      ]),
      join(home, 'session_index.jsonl'),
    );
  const entries = [
    { type: 'session_meta', payload: { id, cwd } },
    { type: 'event_msg', payload: { type: 'user_message', message: prompt } },
  ];
  return scratchFile(jsonLines([...entries, ...rest]), join(home, 'sessions/2026/01/01', `rollout-${id}.jsonl`));
}

describe.each([
  ['Claude Code', listClaudeConversations, writeClaude],
  ['Codex', listCodexConversations, writeCodex],
])("a folder's conversations in %s", (_, list, writeFile) => {
  function write(home, cwd, prompt, options) {
    const id = randomUUID();
    return { id, file: writeFile(home, { id, cwd, prompt, rest: [], ...options }) };
  }

  it('are its own, even where names collide or look like shell', async () => {
    const home = scratchFolder();
    const folders = ['my_app.v2', 'my-app-v2', 'a-b/c', 'a/b-c', '日本', '中国', "it's $HOME"].map(
      (name) => `/src/${name}`,
    );
    const written = folders.map((cwd) => write(home, cwd, `Work in ${cwd}`));
    for (const [index, cwd] of folders.entries()) {
      expect(await list(home, `${cwd}/`)).toMatchObject([{ ...written[index], title: `Work in ${cwd}` }]);
    }
  });

  it('are found through a symbolic link, and are none where the engine never ran', async () => {
    const home = scratchFolder();
    mkdirSync(join(home, 'real'));
    symlinkSync(join(home, 'real'), join(home, 'link'));
    expect(await list(home, join(home, 'link'))).toEqual([]);
    write(home, join(home, 'real'), 'Hello');
    expect(await list(home, join(home, 'link'))).toHaveLength(1);
  });

  it('come newest first, under the name that they were given', async () => {
    const home = scratchFolder();
    const [older, newer] = ['2026-02-01T00:00:00.000Z', '2026-03-01T00:00:00.000Z'];
    const bulk = Array(3000).fill({ filler: 'x'.repeat(1000) });
    write(home, '/src', 'Older', { rest: [{ timestamp: older }] });
    write(home, '/src', 'Newer', { name: 'Renamed', rest: [...bulk, { timestamp: newer }] });
    expect(await list(home, '/src')).toMatchObject([
      { title: 'Renamed', updatedAt: newer },
      { title: 'Older', updatedAt: older },
    ]);
  });

  it('have one-line titles with no secret and no half of an emoji', async () => {
    const home = scratchFolder();
    write(home, '/src', `a\0\nghp_${'x'.repeat(36)} ${'👩‍💻'.repeat(200)}`);
    expect((await list(home, '/src'))[0].title).toBe(`a [masked] ${'👩‍💻'.repeat(88)}…`);
  });
});
