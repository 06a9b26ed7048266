import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export type Direction = 'up' | 'down';

/** One connection through the proxy. `up` is from the client to its server. */
export class Wire {
  /** Bytes that go this way are discarded, and a close is not passed on. */
  readonly dead = { up: false, down: false };
  /** It has become a WebSocket. */
  upgraded = false;
  readonly client: Socket;
  readonly server: Socket;

  constructor(client: Socket, server: Socket) {
    this.client = client;
    this.server = server;
    server.on('data', (chunk) => {
      this.upgraded ||= chunk.toString('latin1', 0, 12) === 'HTTP/1.1 101';
    });
  }

  blackHole(...directions: Direction[]): void {
    for (const direction of directions.length > 0 ? directions : (['up', 'down'] as const)) this.dead[direction] = true;
  }

  cut(): void {
    this.client.destroy();
    this.server.destroy();
  }
}

/** A TCP proxy between two loopback ports, which a test can make misbehave. */
export class FaultProxy {
  targetPort: number;
  /** New connections are passed on, reset at once, or accepted and never answered. */
  mode: 'open' | 'refusing' | 'silent' = 'open';
  delayMs = 0;
  /** A new connection carries nothing until TCP's handshake would have ended, at `delayMs` each way. */
  shakesHands = false;
  /** Sees each chunk before it is passed on, and may break its wire or hold it back. */
  tap: ((chunk: Buffer, direction: Direction, wire: Wire) => unknown) | undefined;
  readonly wires = new Set<Wire>();
  readonly #listener = createServer({ noDelay: true }, (client) => this.#accept(client));

  private constructor(targetPort: number) {
    this.targetPort = targetPort;
  }

  static async start(targetPort: number): Promise<FaultProxy> {
    const proxy = new FaultProxy(targetPort);
    await once(proxy.#listener.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  get port(): number {
    return (this.#listener.address() as AddressInfo).port;
  }

  cut(): void {
    for (const wire of this.wires) wire.cut();
  }

  /** Connections that exist now stay open, and never carry another byte. */
  blackHole(...directions: Direction[]): void {
    for (const wire of this.wires) wire.blackHole(...directions);
  }

  async close(): Promise<void> {
    this.cut();
    await once(this.#listener.close(), 'close');
  }

  #accept(client: Socket): void {
    if (this.mode === 'refusing') return void client.resetAndDestroy();
    const wire = new Wire(client, connect({ port: this.targetPort, host: '127.0.0.1', noDelay: true }));
    if (this.mode === 'silent') wire.blackHole();
    this.wires.add(wire);
    this.#pass(wire, 'up', wire.client, wire.server);
    this.#pass(wire, 'down', wire.server, wire.client);
  }

  #pass(wire: Wire, direction: Direction, from: Socket, to: Socket): void {
    let inOrder: Promise<unknown> = Promise.resolve();
    // The client may send after two of the handshake's three packets, and the server after the third.
    const openAt = this.shakesHands ? performance.now() + (direction === 'up' ? 2 : 3) * this.delayMs : 0;
    const later = (act: () => unknown) => {
      const dueAt = Math.max(performance.now(), openAt) + this.delayMs;
      inOrder = inOrder.then(async () => {
        if (dueAt > performance.now()) await sleep(dueAt - performance.now());
        await act();
      });
    };
    from.on('data', (chunk) =>
      later(async () => {
        await this.tap?.(chunk, direction, wire);
        if (!wire.dead[direction] && to.writable) to.write(chunk);
      }),
    );
    // A reset is one of the faults on offer, and its `close` follows.
    from.on('error', () => from.destroy());
    from.on('close', () => {
      later(() => wire.dead[direction] || to.end());
      if (to.destroyed) this.wires.delete(wire);
    });
  }
}
