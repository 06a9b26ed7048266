import { connect } from 'node:net';
import type { ScreenFrame, ViewerLinkFrame } from '@farhand/protocol';
import type { Logger } from 'pino';
import { Channel } from '../host/channel.ts';
import type { ToHost } from '../host/contract.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import type { Outbox } from './outbox.ts';

/** Joins each viewer on a link to a connection of its own to the session's host, which does the rest. */
export class ViewerRelay {
  readonly #registry: SessionRegistry;
  readonly #outbox: Outbox;
  readonly #log: Logger;
  readonly #channels = new Map<number, Channel<ScreenFrame, ToHost>>();

  constructor(registry: SessionRegistry, outbox: Outbox, log: Logger) {
    this.#registry = registry;
    this.#outbox = outbox;
    this.#log = log;
  }

  receive(frame: ViewerLinkFrame): void {
    if (frame.type === 'viewer.bytes') this.#channels.get(frame.viewer)?.send(frame.bytes);
    if (frame.type === 'viewer.from') this.#channels.get(frame.viewer)?.send(frame.frame);
    if (frame.type === 'viewer.open' || frame.type === 'viewer.close') this.#drop(frame.viewer);
    if (frame.type === 'viewer.open') this.#open(frame.viewer, frame.sessionId);
  }

  close(): void {
    for (const viewer of this.#channels.keys()) this.#drop(viewer);
  }

  #drop(viewer: number): void {
    this.#channels.get(viewer)?.destroy();
    this.#channels.delete(viewer);
    this.#outbox.forget(viewer);
  }

  #open(viewer: number, sessionId: string): void {
    const session = this.#registry.find(sessionId);
    if (!session) {
      this.#outbox.forViewer({ type: 'viewer.close', viewer });
      return;
    }
    let toldOfExit = false;
    const channel = new Channel<ScreenFrame, ToHost>(connect(session.record.socket), {
      onFrame: (frame) => {
        const isOutput = frame instanceof Uint8Array;
        toldOfExit ||= !isOutput && frame.type === 'exit';
        const kept = this.#outbox.forViewer(
          isOutput ? { type: 'viewer.bytes', viewer, bytes: frame } : { type: 'viewer.to', viewer, frame },
        );
        if (kept) return;
        this.#drop(viewer);
        this.#outbox.forViewer({ type: 'viewer.close', viewer });
      },
      onClose: (err) => {
        if (this.#channels.get(viewer) !== channel) return;
        this.#channels.delete(viewer);
        if (err) this.#log.debug({ err, sessionId }, 'A viewer lost its host.');
        const exit = toldOfExit ? undefined : session.knownExit;
        if (exit) this.#outbox.forViewer({ type: 'viewer.to', viewer, frame: { type: 'exit', code: exit.exitCode } });
        this.#outbox.forViewer({ type: 'viewer.close', viewer });
      },
    });
    channel.send({ type: 'view' });
    this.#channels.set(viewer, channel);
  }
}
