import { decodeChannelFrame, FromTab, type OpenChannel, parseJson, SOCKET_CLOSE, type ToTab } from '@farhand/protocol';
import type { WebSocket } from 'ws';
import { type Carrier, Channel, SERVER_ERROR } from '../../http/channel.ts';
import { keepAlive } from '../../http/keep-alive.ts';
import { stayAuthorised } from '../../identity/sign-in/stay-authorised.ts';
import { changedTopic } from '../../platform/org-changes.ts';
import type { MemberContext } from '../../session/context.ts';
import type { Watch } from './watch.ts';

const POLICY_VIOLATION = 1008;

/** Serves a channel until it closes. */
type Serve = (tab: Tab, channel: Channel, asked: OpenChannel) => Promise<void>;

/** One tab's socket, and the channels on it. */
export class Tab {
  /** The member's role is kept up to date. */
  readonly ctx: MemberContext;
  readonly watches: Map<number, Watch> = new Map();
  readonly #carrier: Carrier;
  readonly #serve: Serve;
  readonly #channels = new Map<number, Channel>();

  constructor(ctx: MemberContext, socket: WebSocket, serve: Serve) {
    this.ctx = ctx;
    this.#carrier = { socket, paused: new Set() };
    this.#serve = serve;
    keepAlive(socket, () => this.#beat());
    socket.on('message', (data: Buffer, isBinary) => (isBinary ? this.#pass(data) : this.#control(data.toString())));
    socket.on('pong', () => {
      for (const channel of this.#channels.values()) channel.emit('pong');
    });
    socket.on('close', () => this.#endChannels());
  }

  open(asked: OpenChannel): void {
    const { channel: id } = asked;
    if (this.#channels.has(id)) {
      this.#close(POLICY_VIOLATION);
      return;
    }
    const channel = new Channel(id, this.#carrier);
    this.#channels.set(id, channel);
    channel.once('close', () => {
      this.#channels.delete(id);
      this.watches.delete(id);
    });
    this.#serve(this, channel, asked).catch((err: unknown) => {
      this.ctx.log.error({ err }, 'serving a channel failed');
      channel.terminate();
    });
  }

  /** Closes the socket once its sign-in or its member has gone. */
  async stayAuthorised(headers: Headers, closed: AbortSignal): Promise<void> {
    const { ctx } = this;
    const { refused } = await stayAuthorised(ctx, headers, closed, async (member) => {
      const hasNewRole = member.role !== ctx.role;
      Object.assign(ctx, member);
      if (hasNewRole) ctx.bus.wakeHere(changedTopic(ctx.orgId));
    });
    this.#close(refused ? SOCKET_CLOSE.denied : SERVER_ERROR);
  }

  #control(text: string): void {
    const { socket } = this.#carrier;
    const frame = FromTab.safeParse(parseJson(text)).data;
    if (socket.readyState !== socket.OPEN) return;
    if (frame?.type === 'open') this.open(frame);
    if (frame?.type === 'close') this.#channels.get(frame.channel)?.end();
    // A client that does not read must not make answers pile up.
    if (frame?.type === 'ping' && socket.bufferedAmount === 0) this.#tell({ type: 'pong' });
  }

  #pass(data: Buffer): void {
    const frame = decodeChannelFrame(data);
    if (frame) this.#channels.get(frame.channel)?.emit('message', Buffer.from(frame.bytes), !frame.isText);
  }

  #beat(): void {
    this.#tell({ type: 'beat', current: [...this.watches].flatMap(([id, watch]) => (watch.isCurrent ? id : [])) });
  }

  #tell(frame: ToTab): void {
    this.#carrier.socket.send(JSON.stringify(frame));
  }

  /** The channels end at once, since a client may take its time to close. */
  #close(code: number): void {
    this.#carrier.socket.close(code);
    this.#endChannels();
  }

  #endChannels(): void {
    for (const channel of [...this.#channels.values()]) channel.end();
  }
}
