import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { decodeEnvelope, type Envelope, encodeEnvelope, type NodeMessage } from './messages.ts';
import { connectRedis, FAIL_FAST, type RedisPlace } from './redis.ts';

export const NODE_BEAT_MS = 1000;
/** With a runner's own beat before it, this stays within the time after which a runner counts as offline. */
export const NODE_SILENCE_MS = 9000;
const EVERYONE = 'all';

interface ChannelEvents {
  message: [Envelope];
  /** From here on it hears and is heard, under a new name. */
  joined: [previousName: string | undefined];
  /** Whatever was on its way, in either direction, may be lost. */
  left: [];
}

/**
 * Messages between nodes, over Redis publish and subscribe. Redis loses one only when a connection drops, and a node
 * then takes a new name. So what arrives from or for one name is in order and has no gap.
 */
export class NodeChannel extends EventEmitter<ChannelEvents> {
  joined = false;
  readonly #publisher: Redis;
  readonly #subscriber: Redis;
  readonly #prefix: string;
  readonly #log: Logger;
  #name: string | undefined;
  /** Counts breaks, so that a join that one overtook is abandoned. */
  #breaks = 0;
  #heardSelfAt = 0;

  static async connect({ url, prefix }: RedisPlace, log: Logger): Promise<NodeChannel> {
    // A deadline would fail a message that Redis may still deliver.
    const options = { ...FAIL_FAST, commandTimeout: undefined, autoResubscribe: false };
    const publisher = await connectRedis(url, options, log);
    const subscriber = await connectRedis(url, options, log).catch((error: unknown) => {
      publisher.disconnect();
      throw error;
    });
    return new NodeChannel(publisher, subscriber, prefix, log);
  }

  private constructor(publisher: Redis, subscriber: Redis, prefix: string, log: Logger) {
    super();
    this.#publisher = publisher;
    this.#subscriber = subscriber;
    this.#prefix = prefix;
    this.#log = log;
    for (const redis of [publisher, subscriber]) {
      redis.on('close', () => this.#leave());
      redis.on('ready', () => this.join().catch((err: unknown) => this.#reconnect(err)));
    }
    subscriber.on('messageBuffer', (topic, data) => this.#receive(topic.toString(), data));
  }

  async join(): Promise<void> {
    if (this.#publisher.status !== 'ready' || this.#subscriber.status !== 'ready') return;
    const [attempt, name] = [++this.#breaks, randomUUID()];
    await this.#subscriber.unsubscribe();
    await this.#subscriber.subscribe(this.#topic(EVERYONE), this.#topic(name));
    if (attempt !== this.#breaks) return;
    const previous = this.#name;
    [this.#name, this.joined, this.#heardSelfAt] = [name, true, performance.now()];
    this.emit('joined', previous);
  }

  /** Resolves with how many nodes were listening, this one included for a broadcast. It never rejects. */
  async send(to: string, message: NodeMessage, body?: string | Uint8Array): Promise<number> {
    if (!this.joined) return 0;
    return this.#publisher
      .publish(this.#topic(to), encodeEnvelope(this.#name as string, message, body))
      .catch((err) => {
        this.#reconnect(err);
        return 0;
      });
  }

  broadcast(message: NodeMessage): Promise<number> {
    return this.send(EVERYONE, message);
  }

  /** A node hears its own broadcasts, which is how it notices a connection that is open and dead. */
  checkEcho(): void {
    if (performance.now() - this.#heardSelfAt > NODE_SILENCE_MS) this.#reconnect(new Error('Redis went silent.'));
  }

  close(): void {
    this.removeAllListeners();
    this.#leave();
    for (const redis of [this.#publisher, this.#subscriber]) redis.disconnect();
  }

  #topic(name: string): string {
    return `${this.#prefix}:node:${name}`;
  }

  #receive(topic: string, data: Buffer): void {
    if (!this.joined || (topic !== this.#topic(EVERYONE) && topic !== this.#topic(this.#name as string))) return;
    try {
      const envelope = decodeEnvelope(data);
      if (envelope.from === this.#name) this.#heardSelfAt = performance.now();
      else this.emit('message', envelope);
    } catch (err) {
      this.#log.error({ err }, 'a message from another node failed');
    }
  }

  #reconnect(err: unknown): void {
    if (this.joined) this.#log.warn({ err }, 'reconnecting to Redis');
    this.#leave();
    for (const redis of [this.#publisher, this.#subscriber]) if (redis.status === 'ready') redis.stream.destroy();
  }

  #leave(): void {
    this.#breaks++;
    if (!this.joined) return;
    this.joined = false;
    this.emit('left');
  }
}
