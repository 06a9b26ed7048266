import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import type { Api } from '../../support/api.ts';
import { openChat } from '../../support/chat.ts';
import { until } from '../../support/wait.ts';

/** Runs a command in the only repo's shell through a chat, opening a session if need be, and reads its output back. */
export async function askShell(api: Api, command: string): Promise<{ output: string; sessionId: string }> {
  const chat = await openChat(api);
  const mark = randomUUID().slice(0, 8);
  const sent = await chat.run(`/send echo "${mark}=$(${command})"`);
  expect(sent).toMatchObject({ ok: true });
  const answer = new RegExp(`^${mark}=(.*)$`, 'm');
  const read = await until(`the output of ${command}`, async () => {
    const screen = await chat.run('/read');
    return answer.test(screen.text) && screen;
  });
  expect(read).toMatchObject({ ok: true, live: true, sessionId: sent.sessionId });
  return { output: read.text.match(answer)[1].trimEnd(), sessionId: sent.sessionId };
}
