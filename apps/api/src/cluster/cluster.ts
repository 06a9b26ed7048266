import { setTimeout as sleep } from 'node:timers/promises';
import { BEAT_INTERVAL_MS, decodeFrame, type ViewerLinkFrame } from '@farhand/protocol';
import { inBackground, type Services } from '../platform/context.ts';
import { Guest } from './guest.ts';
import { type Mesh, NODE_BEAT_MS, NODE_SILENCE_MS } from './mesh.ts';
import type { Envelope, NodeMessage } from './messages.ts';
import { Neighbour } from './neighbour.ts';
import { recheckWithoutRedis, recoverFromBreak } from './recover.ts';

/** A node that does not answer in this long is not waited for. Its runners show as offline until it does. */
const ROSTER_WAIT_MS = 3000;
const ROSTER_POLL_MS = 10;
/** Access that was taken back must close its streams within 5 s, even when no wake-up can say so. */
const RECHECK_MS = 3000;

/** Makes this node's links, wake-ups and watchers known to the other nodes, and theirs to it. Redis stores none of it. */
export class Cluster {
  readonly #services: Services;
  readonly #mesh: Mesh;
  readonly #nodes = new Map<string, { neighbour: Neighbour; guest: Guest }>();
  readonly #timers: NodeJS.Timeout[] = [];
  #rostersHeard = 0;
  #introduced: Promise<void> | undefined;

  constructor(services: Services, mesh: Mesh) {
    this.#services = services;
    this.#mesh = mesh;
    const { bus, links, watchers } = services;
    const neighbours = (): Neighbour[] => Array.from(this.#nodes.values(), ({ neighbour }) => neighbour);
    bus.elsewhere = (topic) => void mesh.broadcast({ type: 'wake', topic });
    links.elsewhere = {
      find: (runnerId) => neighbours().flatMap((neighbour) => neighbour.linkTo(runnerId) ?? []),
      tell: (runnerId, connectedAt) => void mesh.broadcast({ type: 'link', runnerId, connectedAt }),
    };
    watchers.elsewhere = {
      find: (timelineId) => neighbours().flatMap((neighbour) => neighbour.watchers.get(timelineId) ?? []),
      tell: (timelineId, people) => void mesh.broadcast({ type: 'watchers', timelineId, people }),
    };
    mesh.on('message', (envelope) => this.#receive(envelope));
    mesh.on('left', () => {
      for (const name of this.#nodes.keys()) this.#forget(name);
    });
    mesh.on('joined', (previousName) => {
      this.#introduced = this.#introduce(previousName);
      if (previousName) void this.#introduced.then(() => recoverFromBreak(services));
    });
  }

  /** Resolves once the other nodes have said what they hold, so that none of their runners is taken for offline. */
  async join(): Promise<void> {
    await this.#mesh.join();
    this.#timers.push(
      setInterval(() => this.#beat(), NODE_BEAT_MS),
      setInterval(() => this.#mesh.joined || recheckWithoutRedis(this.#services), RECHECK_MS),
    );
    await this.#introduced;
  }

  async leave(): Promise<void> {
    this.#timers.forEach(clearInterval);
    await Promise.race([this.#mesh.broadcast({ type: 'bye' }), sleep(NODE_BEAT_MS, undefined, { ref: false })]);
  }

  #roster(wantsRoster: boolean, replaces?: string): NodeMessage {
    const { links, watchers } = this.#services;
    const held = links.all().map(({ runnerId, connectedAt }): [string, number] => [runnerId, connectedAt]);
    return { type: 'roster', links: held, watchers: watchers.here(), wantsRoster, replaces };
  }

  async #introduce(replaces: string | undefined): Promise<void> {
    const [before, deadline] = [this.#rostersHeard, Date.now() + ROSTER_WAIT_MS];
    const others = (await this.#mesh.broadcast(this.#roster(true, replaces))) - 1;
    while (this.#rostersHeard - before < others && Date.now() < deadline) await sleep(ROSTER_POLL_MS);
  }

  #beat(): void {
    const now = Date.now();
    const late: Record<string, number> = {};
    for (const { runnerId, heardAt } of this.#services.links.all()) {
      if (now - heardAt > BEAT_INTERVAL_MS) late[runnerId] = now - heardAt;
    }
    void this.#mesh.broadcast({ type: 'beat', late });
    if (this.#mesh.joined) this.#mesh.checkEcho();
    for (const [name, { neighbour }] of this.#nodes) {
      if (now - neighbour.heardAt > NODE_SILENCE_MS) this.#forget(name);
      // Redis knows at once of a process that has died, and answers that nobody heard this.
      else if (now - neighbour.heardAt > 2 * NODE_BEAT_MS) void neighbour.send({ type: 'beat', late });
    }
  }

  #meet(name: string): { neighbour: Neighbour; guest: Guest } {
    const neighbour = new Neighbour(name, this.#mesh, () => this.#forget(name));
    const node = { neighbour, guest: new Guest(this.#services.links, (...message) => neighbour.send(...message)) };
    this.#nodes.set(name, node);
    return node;
  }

  #forget(name: string): void {
    const node = this.#nodes.get(name);
    if (!node) return;
    this.#nodes.delete(name);
    node.neighbour.close();
    node.guest.close();
    this.#services.links.disturbedAt = Date.now();
    this.#services.log.info({ node: name }, 'a node has gone');
    if (this.#mesh.joined) recoverFromBreak(this.#services);
  }

  #receive({ from, message, body }: Envelope): void {
    const { bus, links } = this.#services;
    const known = this.#nodes.get(from);
    const { neighbour, guest } = known ?? this.#meet(from);
    if (!known && message.type !== 'roster') void neighbour.send(this.#roster(true));
    const frameOf = (binary: boolean): ViewerLinkFrame =>
      decodeFrame(binary ? body : body.toString()) as ViewerLinkFrame;

    switch (message.type) {
      case 'roster':
        if (message.replaces) this.#forget(message.replaces);
        neighbour.links = new Map(message.links);
        neighbour.watchers = new Map(message.watchers);
        for (const [runnerId, connectedAt] of message.links) links.yieldTo(runnerId, connectedAt);
        if (message.wantsRoster) void neighbour.send(this.#roster(false));
        this.#rostersHeard++;
        break;
      case 'beat':
        neighbour.heardAt = Date.now();
        neighbour.late = message.late;
        break;
      case 'bye':
        this.#forget(from);
        break;
      case 'wake':
        bus.wakeHere(message.topic);
        break;
      case 'link':
        delete neighbour.late[message.runnerId];
        if (message.connectedAt === null) neighbour.links.delete(message.runnerId);
        else {
          neighbour.links.set(message.runnerId, message.connectedAt);
          links.yieldTo(message.runnerId, message.connectedAt);
        }
        break;
      case 'watchers':
        if (message.people.length > 0) neighbour.watchers.set(message.timelineId, message.people);
        else neighbour.watchers.delete(message.timelineId);
        break;
      case 'ask':
        inBackground(this.#services, 'passing on a request', guest.ask(message));
        break;
      case 'text':
        neighbour.said(message.id, message.text);
        break;
      case 'answer':
        neighbour.answered(message);
        break;
      case 'to-runner':
        guest.toRunner(message.runnerId, frameOf(message.binary));
        break;
      case 'to-viewer':
        neighbour.toViewer(frameOf(message.binary));
        break;
    }
  }
}
