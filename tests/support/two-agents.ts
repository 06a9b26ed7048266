import { SUPPORTS_ALL } from '../../apps/runner/src/engines/supports.ts';
import { ScriptedRunner } from './scripted-runner.ts';

const agent = (name, label, installed = true) => ({ name, label, agent: true, installed, supports: SUPPORTS_ALL });
const ENGINES = [agent('claude', 'Claude Code'), agent('codex', 'Codex'), agent('gemini', 'Gemini CLI', false)];
const CHOICES = { models: ['large', 'small'], modes: ['default', 'plan'], askFirst: 'default' };

/** A scripted runner with several agents. It keeps what each launch and each delivery asked for. */
export class TwoAgents extends ScriptedRunner {
  hasTurns = true;
  launches = [];
  deliveries = [];
  /** What each of the next launches, and stops, waits for or fails with. */
  launchObstacles = [];
  stopObstacles = [];

  async connect() {
    await super.connect();
    const repos = [
      { path: '/scripted', name: 'scripted', engine: 'claude', choices: { claude: CHOICES, codex: CHOICES } },
    ];
    await this.link.peer.request('inventory', { repos, engines: ENGINES });
  }

  handlers() {
    const usual = super.handlers();
    return {
      ...usual,
      'session.launch': async (launch) => {
        const { sessionId: id, engine, conversationId, brief } = launch;
        await this.launchObstacles.shift()?.();
        if (this.sessions.has(id)) return {};
        this.launches.push(launch);
        this.sessions.set(id, { id, journal: new Set(), unsent: [] });
        const continuity = conversationId ? 'resumed' : brief ? 'briefed' : 'fresh';
        const started = { engine, pid: 1, cwd: '/scripted', conversationId: conversationId ?? id, continuity };
        await this.happen(id, 'session.started', started);
        return {};
      },
      'session.stop': async ({ sessionId }) => {
        await this.stopObstacles.shift()?.();
        this.sessions.delete(sessionId);
        return {};
      },
      'message.deliver': (delivery) => {
        this.deliveries.push(delivery);
        return usual['message.deliver'](delivery);
      },
    };
  }
}
