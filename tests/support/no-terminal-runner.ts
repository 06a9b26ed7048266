import { randomUUID } from 'node:crypto';
import { SUPPORTS_ALL } from '../../apps/runner/src/engines/supports.ts';
import type { Api } from './api.ts';
import { AskingRunner } from './asking-runner.ts';

const MODELS = Array.from({ length: 300 }, (_, index) => `vendor-${index % 7}/model-${index}-instruct`);

/** Its agent has no terminal, streams its replies, and offers hundreds of models. */
class NoTerminalRunner extends AskingRunner {
  /** Records a reply's pieces, and returns its id. The next report sends them. */
  stream(sessionId, pieces: string[], replyId: string = randomUUID()) {
    for (const text of pieces) this.record(sessionId, 'assistant.delta', { replyId, text });
    return replyId;
  }

  handlers() {
    return {
      ...super.handlers(),
      'session.screen': async () => ({ text: 'You: Hello' }),
      'session.steer': async () => ({}),
    };
  }
}

/** Pairs one in an org, and starts a session on it. */
export async function addNoTerminalRunner(api: Api) {
  const credential = await api.call('POST /v1/runners', { body: { name: 'far' } });
  const runner = new NoTerminalRunner({ ...credential, url: api.url });
  await runner.connect();
  const supports = { ...SUPPORTS_ALL, terminal: false };
  await runner.link.peer.request('inventory', {
    repos: [
      { path: '/scripted', name: 'scripted', engine: 'claude', choices: { claude: { models: MODELS, modes: [] } } },
    ],
    engines: [{ name: 'claude', label: 'Scripted', agent: true, installed: true, supports }],
  });
  const repo = (await api.list('GET /v1/repos')).find(({ runnerId }) => runnerId === credential.runnerId);
  return { runner, repo, id: (await api.startSession(repo.id)).id };
}
