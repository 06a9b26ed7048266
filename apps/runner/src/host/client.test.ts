import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Unanswered } from '@farhand/protocol';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Channel } from './channel.ts';
import { HostClient } from './client.ts';

it('reports a change when a host hangs up, and none when one cannot be reached', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'farhand-client-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const server = createServer((socket) => {
    const channel = new Channel(socket, { onFrame: ({ id }) => id && answerAndLeave(id), onClose: () => {} });
    function answerAndLeave(id) {
      channel.send({ type: 'answer', id, result: {} });
      channel.end();
      server.close();
    }
  });
  await once(server.listen(join(folder, 'socket')), 'listening');
  const onChange = vi.fn();
  const client = new HostClient(join(folder, 'socket'), onChange);

  await client.request('state', {});
  await expect.poll(() => onChange).toHaveBeenCalledOnce();
  await expect(client.request('state', {})).rejects.toThrow(Unanswered);
  expect(onChange).toHaveBeenCalledOnce();
});
