import { randomUUID } from 'node:crypto';
import { SUPPORTS_ALL } from '../../apps/runner/src/engines/supports.ts';
import { ScriptedRunner } from './scripted-runner.ts';

/** A conversation that it did not start. */
export const OUTSIDE = {
  id: randomUUID(),
  engine: 'claude',
  title: 'Started by hand',
  updatedAt: '2020-01-01T00:00:00.000Z',
  running: true,
  resumeCommand: '',
};

/** It also shows dialogs, and takes answers. */
export class AskingRunner extends ScriptedRunner {
  answers = [];
  /** What the next choices in a dialog do in place of working. */
  refusals = [];

  allowModes(modes) {
    return this.link.peer.request('inventory', {
      repos: [{ path: '/scripted', name: 'scripted', engine: 'claude', choices: { claude: { models: [], modes } } }],
      engines: [{ name: 'claude', label: 'Scripted', agent: true, installed: true, supports: SUPPORTS_ALL }],
    });
  }

  async raise(sessionId, title, detail, kind = 'permission') {
    const id = randomUUID();
    await this.happen(sessionId, 'ask.raised', { id, kind, title, detail });
    return id;
  }

  showDialog(sessionId, list?) {
    const dialog = { screen: 'The whole screen', list: list && { id: randomUUID(), ...list } };
    return this.link.peer.request('session.status', { sessionId, activity: 'waiting', hold: 'dialog', dialog });
  }

  handlers() {
    return {
      ...super.handlers(),
      'conversations.list': async () => ({ items: [OUTSIDE] }),
      'watch.start': async ({ sessionId: id }) => {
        this.sessions.set(id, { id, journal: new Set(), unsent: [] });
        return {};
      },
      'ask.answer': async ({ sessionId, askId: id, answer, answeredBy }) => {
        this.answers.push(answer);
        await this.happen(sessionId, 'ask.settled', { id, state: 'answered', answer, answeredBy, note: null });
        return { taken: true };
      },
      'dialog.answer': async ({ sessionId, askId, option, answeredBy }) => {
        await this.refusals.shift()?.();
        this.answers.push({ option });
        const chosen = { askId, option, answeredBy };
        await this.link.peer.request('session.status', { sessionId, activity: 'idle', hold: null, chosen });
        return {};
      },
    };
  }
}
