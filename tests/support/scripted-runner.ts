import { randomUUID } from 'node:crypto';
import { Failure, LINK_VERSION, LinkPeer, RUNNER_METHODS, SERVER_METHODS, Unanswered } from '@farhand/protocol';
import { Streams } from '@farhand/protocol/streams';
import { SUPPORTS_ALL } from '../../apps/runner/src/engines/supports.ts';
import { dial } from '../../apps/runner/src/link/dial.ts';
import type { Api } from './api.ts';

/** What becomes of the next message. A cut takes the link down, before or after the journal has it. */
export const FATES = ['enters', 'blocked', 'vanishes', 'proved late', 'cut before', 'cut after', 'missed'] as const;

const CHOICES = { models: [], modes: ['default', 'plan', 'bypassPermissions'], askFirst: 'default' };
const INVENTORY = {
  repos: [{ path: '/scripted', name: 'scripted', engine: 'claude', choices: { claude: CHOICES } }],
  engines: [{ name: 'claude', label: 'Scripted', agent: true, installed: true, supports: SUPPORTS_ALL }],
};

function unlessCut(error) {
  if (!(error instanceof Unanswered)) throw error;
}

/** A runner with no processes, on a real link. Its journals and events outlive the link, as files would. */
export class ScriptedRunner {
  /** What it names in its greeting. */
  build: object | undefined;
  /** Every text that entered a conversation. */
  heard: string[] = [];
  fates: ((typeof FATES)[number] | 'silent')[] = [];
  /** Each message that enters begins a turn, which `endTurn` ends. */
  hasTurns = false;
  readonly sessions = new Map();
  private pairing;
  private link;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(pairing) {
    this.pairing = pairing;
  }

  async connect() {
    if (this.link) return;
    const socket = await dial(this.pairing, new AbortController().signal);
    const open = () => Promise.reject(new Failure('conflict', 'It has no folder.'));
    const streams = new Streams({ send: (frame) => peer.send(frame), serve: { open, onError: console.error } });
    const peer = new LinkPeer({
      serves: RUNNER_METHODS,
      calls: SERVER_METHODS,
      handlers: this.handlers() as never,
      send: (data) => socket.send(data),
      onViewerFrame() {},
      onStreamFrame: (frame) => streams.receive(frame),
      onSilence: () => socket.terminate(),
      onError: console.error,
    });
    socket.on('message', (data) => peer.receive(data.toString())).on('error', () => socket.terminate());
    socket.on('close', () => this.link?.peer === peer && this.cut()).resume();
    this.link = { socket, peer };
    const hello = {
      ...INVENTORY,
      linkVersion: LINK_VERSION,
      version: '0',
      build: this.build,
      sessions: [...this.sessions.keys()],
    };
    await peer.request('hello', hello).catch(unlessCut);
    for (const session of this.sessions.values()) await this.report(session.id);
  }

  cut() {
    this.link?.peer.close();
    this.link?.socket.terminate();
    this.link = undefined;
  }

  /** Sends every event that the server has not acknowledged, and the status. */
  async report(sessionId, changes = {}) {
    const session = Object.assign(this.sessions.get(sessionId), changes);
    const { peer } = this.link ?? {};
    if (!peer) return;
    try {
      const events = [...session.unsent];
      if (events.length > 0) await peer.request('events.append', { sessionId, events, cursors: {} });
      session.unsent = session.unsent.filter((event) => !events.includes(event));
      const status = session.busy ? { activity: 'working', hold: 'turn' } : { activity: 'idle', hold: null };
      if (!session.ended) await peer.request('session.status', { sessionId, ...status });
      else if (session.unsent.length === 0) this.sessions.delete(sessionId);
    } catch (error) {
      unlessCut(error);
    }
  }

  record(sessionId, type, data) {
    this.sessions.get(sessionId).unsent.push({ key: randomUUID(), at: new Date().toISOString(), type, data });
  }

  happen(sessionId, type, data) {
    this.record(sessionId, type, data);
    return this.report(sessionId, { ended: type === 'session.ended' });
  }

  /** Records a turn's start, and returns its id. The next report sends it. */
  beginTurn(sessionId, text, messageId?) {
    const turnId = randomUUID();
    Object.assign(this.sessions.get(sessionId), { turnId, busy: true });
    this.record(sessionId, 'turn.started', { turnId, messageId });
    this.record(sessionId, 'user.message', { text, messageId });
    return turnId;
  }

  /** Ends the open turn, or a new one, and returns its id. With an `error` it has failed. */
  async endTurn(sessionId, { reply, error, outcome = error ? 'failed' : 'completed' }: Record<string, unknown> = {}) {
    const turnId = this.sessions.get(sessionId).turnId ?? this.beginTurn(sessionId, 'Go on.');
    if (reply) this.record(sessionId, 'assistant.message', { text: reply });
    this.record(sessionId, 'turn.ended', { turnId, outcome, error });
    await this.report(sessionId, { turnId: undefined, busy: false });
    return turnId;
  }

  listTasks(sessionId) {
    this.turn = this.turn.then(async () => {
      const call = { id: randomUUID(), name: 'list_tasks' };
      const reply = await this.link?.peer.request('tasks.reply', { sessionId, call }).catch(unlessCut);
      if (reply?.answers) this.take(sessionId, reply.answers.id, reply.answers.text);
    });
    return this.turn;
  }

  private take(sessionId, id, text) {
    const session = this.sessions.get(sessionId);
    if (session?.journal.has(id)) return true;
    const fate = this.fates.shift() ?? 'enters';
    if (fate.startsWith('cut')) this.cut();
    if (!session || session.ended || fate === 'cut before' || fate === 'missed') return false;
    session.journal.add(id);
    if (fate === 'silent') return true;
    const outcome = (state) => this.record(sessionId, 'message.state', { id, state, reason: fate });
    if (fate === 'vanishes' || fate === 'proved late') outcome('unconfirmed');
    if (fate === 'blocked') outcome('returned');
    else if (fate !== 'vanishes') {
      this.heard.push(text);
      if (this.hasTurns && !session.turnId) this.beginTurn(sessionId, text, id);
      else this.record(sessionId, 'user.message', { text, messageId: id });
      outcome('delivered');
    }
    void this.report(sessionId);
    return true;
  }

  private handlers() {
    return {
      'ports.list': async () => ({ items: [] }),
      'session.launch': async ({ sessionId: id, conversationId }) => {
        this.sessions.set(id, { id, journal: new Set(), unsent: [] });
        const continuity = conversationId ? 'resumed' : 'fresh';
        const started = {
          engine: 'claude',
          pid: 1,
          cwd: '/scripted',
          conversationId: conversationId ?? id,
          continuity,
        };
        await this.happen(id, 'session.started', started);
        return {};
      },
      'session.probe': async () => ({ alive: true }),
      'check.run': async () => ({ state: 'none' }),
      'session.screen': async () => ({ text: '' }),
      'review.diff': () => Promise.reject(new Failure('conflict', 'It has no folder.')),
      'files.text': () => Promise.reject(new Failure('conflict', 'It has no folder.')),
      'review.fingerprint': async () => ({ fingerprint: null }),
      'session.work': async () => ({ work: null }),
      'worktree.obstacle': async () => ({ obstacle: null }),
      'session.stop': async () => ({}),
      'session.interrupt': ({ sessionId }) => this.endTurn(sessionId, { outcome: 'interrupted' }).then(() => ({})),
      'check.stop': async () => ({}),
      'message.deliver': async ({ sessionId, messageId, text, now }) => {
        const isHeld = this.sessions.get(sessionId)?.busy && !now;
        return { hold: !isHeld && this.take(sessionId, messageId, text) ? null : 'turn' };
      },
      'message.check': async ({ sessionId, messageId }) => {
        await this.turn;
        return { taken: this.sessions.get(sessionId)?.journal.has(messageId) ?? false };
      },
    };
  }
}

/** Pairs one in an org, beside any real machine, and returns it with its repo. */
export async function addScriptedRunner(api: Api) {
  const credential = await api.call('POST /v1/runners', { body: { name: 'scripted' } });
  const runner = new ScriptedRunner({ ...credential, url: api.url });
  await runner.connect();
  return { runner, repo: (await api.list('GET /v1/repos')).find(({ runnerId }) => runnerId === credential.runnerId) };
}
