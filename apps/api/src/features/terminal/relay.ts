import type { SessionRow } from '@farhand/db';
import {
  MAX_VIEWER_QUEUE_BYTES,
  parseJson,
  type ScreenFrame,
  SOCKET_CLOSE,
  ViewerFrame,
  type ViewerLinkFrame,
} from '@farhand/protocol';
import type { LinkViewer, RunnerLink, ViewerPort } from '../../fleet/links/runner-link.ts';
import type { RouteSocket } from '../../http/channel.ts';
import { keepAlive } from '../../http/keep-alive.ts';
import { auditAlone } from '../../identity/audit.ts';
import { inBackground } from '../../platform/context.ts';
import { attentionIntervalMs, noteAttentionSoon } from '../../session/activity.ts';
import type { MemberContext } from '../../session/context.ts';

const MESSAGE_TOO_BIG = 1009;

export interface ViewerAccess {
  session: SessionRow;
  mayDrive: boolean;
}

/** Passes frames between one viewer's socket and its session's host. The host paces the output by the viewer's acks. */
export class TerminalRelay implements LinkViewer {
  readonly #ctx: MemberContext;
  readonly #socket: RouteSocket;
  readonly #access: ViewerAccess;
  readonly #port: ViewerPort;
  #closed = false;
  #hasDriven = false;
  #visible = true;
  #typed = false;

  constructor(ctx: MemberContext, link: RunnerLink, access: ViewerAccess, socket: RouteSocket) {
    const sessionId = access.session.id;
    this.#access = access;
    this.#ctx = ctx;
    this.#socket = socket;
    this.#port = link.attach(sessionId, this);

    // A viewer that vanished without closing would otherwise keep its session from the reap for ever.
    keepAlive(socket, () => this.#say({ type: 'beat' }));
    const touches = setInterval(() => this.#touch(sessionId), attentionIntervalMs(ctx));
    socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) this.#type(data);
      else this.#control(data.toString());
      this.#pace();
    });
    socket.on('close', () => {
      clearInterval(touches);
      this.#detach();
    });

    this.#touch(sessionId);
  }

  receive(frame: ViewerLinkFrame): void {
    if (frame.type === 'viewer.close') this.close(SOCKET_CLOSE.detached);
    else if (frame.type === 'viewer.to') this.#say(frame.frame);
    else if (frame.type !== 'viewer.bytes')
      this.#ctx.log.warn({ type: frame.type }, 'skipped a frame meant for runners');
    else if (this.#socket.bufferedAmount > MAX_VIEWER_QUEUE_BYTES) this.close(SOCKET_CLOSE.tooSlow);
    else this.#socket.send(frame.bytes);
  }

  linkClosed(): void {
    this.close(SOCKET_CLOSE.runnerOffline);
  }

  #say(frame: ScreenFrame): void {
    this.#socket.send(JSON.stringify(frame));
    if (frame.type === 'exit') this.close(1000);
  }

  #type(bytes: Uint8Array): void {
    if (!this.#access.mayDrive || this.#closed) return;
    // A frame too large for the link would close it, for every session of the machine.
    if (bytes.length > MAX_VIEWER_QUEUE_BYTES) {
      this.close(MESSAGE_TOO_BIG);
      return;
    }
    if (!this.#hasDriven)
      inBackground(
        this.#ctx,
        'auditing a terminal',
        auditAlone(this.#ctx, 'terminal.controlled', this.#access.session.id),
      );
    this.#hasDriven = true;
    this.#typed = true;
    this.#port.send({ type: 'viewer.bytes', bytes });
  }

  /** Stops reading from the viewer while the runner is behind, so that what it sends waits at its own end. */
  #pace(): void {
    const backlog = this.#socket.isPaused ? undefined : this.#port.backlog();
    if (!backlog) return;
    this.#socket.pause();
    void backlog.then(() => this.#socket.resume());
  }

  #control(text: string): void {
    const frame = ViewerFrame.safeParse(parseJson(text)).data;
    if (frame?.type === 'visibility') this.#visible = frame.visible;
    if (frame && (this.#access.mayDrive || frame.type !== 'resize')) this.#port.send({ type: 'viewer.from', frame });
  }

  #touch(sessionId: string): void {
    if (this.#visible || this.#typed) noteAttentionSoon(this.#ctx, sessionId);
    this.#typed = false;
  }

  close(code: number): void {
    this.#detach();
    this.#socket.close(code);
  }

  #detach(): void {
    this.#closed = true;
    this.#port.close();
  }
}
