import { expect, it } from 'vitest';
import { openChat } from '../support/chat.ts';
import { isRunning } from '../support/wait.ts';
import { twoNodes } from './support/pair.ts';
import { describeWithRedis } from './support/redis.ts';

describeWithRedis('two nodes that both sweep', () => {
  const pair = twoNodes(() => ({ FARHAND_IDLE_SECONDS: '3' }));

  it('reap a session once, on a schedule that came back after Redis was emptied', async () => {
    await pair.site.addMachine({ repos: [{ name: 'demo' }] });
    const chat = await openChat(pair.b.api);
    await pair.redis.empty();
    const { sessionId } = await chat.run('/read');
    const session = () => pair.b.api.call('GET /v1/sessions/{id}', { id: sessionId });
    await expect.poll(session).toMatchObject({ state: 'ended', endReason: 'idle' });
    expect(isRunning((await session()).pid)).toBe(false);

    const { notices } = await chat.run('/read');
    expect(notices.map(({ code }) => code)).toEqual(['session_opened', 'previous_session_reaped']);
    expect((await pair.a.api.events(sessionId)).filter(({ type }) => type === 'session.ended')).toHaveLength(1);
    const reaps = () => [pair.a, pair.b].flatMap(({ process }) => process.stdout.split('\n'));
    expect(reaps().filter((line) => line.includes(sessionId) && line.includes('session reaped'))).toHaveLength(1);
  });
});
