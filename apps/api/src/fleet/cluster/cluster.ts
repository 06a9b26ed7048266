import { setTimeout as sleep } from 'node:timers/promises';
import { BEAT_INTERVAL_MS, decodeFrame, type LinkFrame } from '@farhand/protocol';
import { inBackground } from '../../platform/context.ts';
import type { Fleet } from '../context.ts';
import { saveLastSeen } from '../runners/last-seen.ts';
import type { Envelope, NodeMessage } from './messages.ts';
import { NODE_BEAT_MS, NODE_SILENCE_MS, type NodeChannel } from './node-channel.ts';
import { RemoteCaller } from './remote-caller.ts';
import { RemoteNode } from './remote-node.ts';

/** A node that does not answer in this long is not waited for. Its runners show as offline until it does. */
const ROSTER_WAIT_MS = 3000;
const ROSTER_POLL_MS = 10;
/** Access that was taken back must close its streams within 5 s, even when no wake-up can say so. */
const RECHECK_MS = 3000;

/** Makes this node's links, wake-ups and watchers known to the other nodes, and theirs to it. Redis stores none of it. */
export class Cluster {
  readonly #services: Fleet;
  readonly #channel: NodeChannel;
  readonly #nodes = new Map<string, { node: RemoteNode; caller: RemoteCaller }>();
  readonly #onBreak: () => void;
  readonly #timers: NodeJS.Timeout[] = [];
  #rostersHeard = 0;
  #rostersExchanged: Promise<void> | undefined;

  constructor(services: Fleet, channel: NodeChannel, onBreak: () => void) {
    this.#onBreak = onBreak;
    this.#services = services;
    this.#channel = channel;
    const { bus, links, watchers } = services;
    const nodes = (): RemoteNode[] => Array.from(this.#nodes.values(), ({ node }) => node);
    bus.otherNodes = (topic) => void channel.broadcast({ type: 'wake', topic });
    links.otherNodes = {
      find: (runnerId) => nodes().flatMap((node) => node.linkTo(runnerId) ?? []),
      tell: (runnerId, connectedAt) => void channel.broadcast({ type: 'link', runnerId, connectedAt }),
    };
    watchers.otherNodes = {
      find: (timelineId) => nodes().flatMap((node) => node.watchers.get(timelineId) ?? []),
      tell: (timelineId, people) => void channel.broadcast({ type: 'watchers', timelineId, people }),
    };
    channel.on('message', (envelope) => this.#receive(envelope));
    channel.on('left', () => {
      for (const name of this.#nodes.keys()) this.#remove(name);
    });
    channel.on('joined', (previousName) => {
      this.#rostersExchanged = this.#exchangeRosters(previousName);
      if (previousName) void this.#rostersExchanged.then(() => this.#recover());
    });
  }

  /** Resolves once the other nodes have said what they hold, so that none of their runners is taken for offline. */
  async join(): Promise<void> {
    await this.#channel.join();
    this.#timers.push(
      setInterval(() => this.#beat(), NODE_BEAT_MS),
      setInterval(() => this.#channel.joined || this.#reread(), RECHECK_MS),
    );
    await this.#rostersExchanged;
  }

  async leave(): Promise<void> {
    this.#timers.forEach(clearInterval);
    await Promise.race([this.#channel.broadcast({ type: 'bye' }), sleep(NODE_BEAT_MS, undefined, { ref: false })]);
  }

  /** Reads from Postgres what a wake-up would have said. */
  #reread(): void {
    this.#services.bus.wakeWatches();
    inBackground(this.#services, 'saving when runners were last heard', saveLastSeen(this.#services));
  }

  #recover(): void {
    if (this.#services.stopping.aborted) return;
    this.#reread();
    this.#onBreak();
  }

  #roster(wantsRoster: boolean, replaces?: string): NodeMessage {
    const { links, watchers } = this.#services;
    const held = links.all().map(({ runnerId, connectedAt }): [string, number] => [runnerId, connectedAt]);
    return { type: 'roster', links: held, watchers: watchers.here(), wantsRoster, replaces };
  }

  async #exchangeRosters(replaces: string | undefined): Promise<void> {
    const [before, deadline] = [this.#rostersHeard, Date.now() + ROSTER_WAIT_MS];
    const others = (await this.#channel.broadcast(this.#roster(true, replaces))) - 1;
    while (this.#rostersHeard - before < others && Date.now() < deadline) await sleep(ROSTER_POLL_MS);
  }

  #beat(): void {
    const now = Date.now();
    const late: Record<string, number> = {};
    for (const { runnerId, heardAt } of this.#services.links.all()) {
      if (now - heardAt > BEAT_INTERVAL_MS) late[runnerId] = now - heardAt;
    }
    void this.#channel.broadcast({ type: 'beat', late });
    if (this.#channel.joined) this.#channel.checkEcho();
    for (const [name, { node }] of this.#nodes) {
      if (now - node.heardAt > NODE_SILENCE_MS) this.#remove(name);
      // If that node's process has died, Redis answers that this had no subscriber, and the node is removed at once.
      else if (now - node.heardAt > 2 * NODE_BEAT_MS) void node.send({ type: 'beat', late });
    }
  }

  #add(name: string): { node: RemoteNode; caller: RemoteCaller } {
    const node = new RemoteNode(name, this.#channel, () => this.#remove(name));
    const { links, log } = this.#services;
    const onError = (err: unknown): void => log.error({ err }, 'passing on a stream failed');
    const peer = { node, caller: new RemoteCaller(links, (...message) => node.send(...message), onError) };
    this.#nodes.set(name, peer);
    return peer;
  }

  #remove(name: string): void {
    const peer = this.#nodes.get(name);
    if (!peer) return;
    this.#nodes.delete(name);
    peer.node.close();
    peer.caller.close();
    this.#services.links.nodesChangedAt = Date.now();
    this.#services.log.info({ node: name }, 'a node has gone');
    if (this.#channel.joined) this.#recover();
  }

  #receive({ from, message, body }: Envelope): void {
    const { bus, links } = this.#services;
    const known = this.#nodes.get(from);
    const { node, caller } = known ?? this.#add(from);
    if (!known && message.type !== 'roster') void node.send(this.#roster(true));
    const frameOf = <Frame extends LinkFrame>(binary: boolean): Frame =>
      decodeFrame(binary ? body : body.toString()) as Frame;

    switch (message.type) {
      case 'roster':
        if (message.replaces) this.#remove(message.replaces);
        node.links = new Map(message.links);
        node.watchers = new Map(message.watchers);
        for (const [runnerId, connectedAt] of message.links) links.yieldTo(runnerId, connectedAt);
        if (message.wantsRoster) void node.send(this.#roster(false));
        this.#rostersHeard++;
        break;
      case 'beat':
        node.heardAt = Date.now();
        node.late = message.late;
        break;
      case 'bye':
        this.#remove(from);
        break;
      case 'wake':
        bus.wakeHere(message.topic);
        break;
      case 'link':
        delete node.late[message.runnerId];
        if (message.connectedAt === null) {
          node.links.delete(message.runnerId);
          links.closedAt.set(message.runnerId, Date.now());
        } else {
          node.links.set(message.runnerId, message.connectedAt);
          links.yieldTo(message.runnerId, message.connectedAt);
        }
        break;
      case 'watchers':
        if (message.people.length > 0) node.watchers.set(message.timelineId, message.people);
        else node.watchers.delete(message.timelineId);
        break;
      case 'ask':
        inBackground(this.#services, 'passing on a request', caller.ask(message));
        break;
      case 'text':
        node.said(message.id, message.text);
        break;
      case 'answer':
        node.answered(message);
        break;
      case 'to-runner':
        caller.toRunner(message.runnerId, frameOf(message.binary));
        break;
      case 'to-viewer':
        node.toViewer(frameOf(message.binary));
        break;
      case 'stream-out':
        caller.streams.receive(frameOf(message.binary));
        break;
      case 'stream-back':
        node.streams.receive(frameOf(message.binary));
        break;
    }
  }
}
