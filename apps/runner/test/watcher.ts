import { StringDecoder } from 'node:string_decoder';
import type { TerminalSize, ViewerLinkFrame } from '@farhand/protocol';
import { Screen } from '../src/host/drivers/pty/screen.ts';

/** A viewer with a terminal of its own, which would answer any query that reached it. */
export class Watcher {
  screen = new Screen();
  snapshots: TerminalSize[] = [];
  received = 0;
  stalled = false;
  exitCode: number | null | undefined;
  closed = false;
  #decoder = new StringDecoder();

  constructor(
    readonly viewer: number,
    readonly send: (frame: ViewerLinkFrame) => void,
  ) {}

  receive(frame: ViewerLinkFrame) {
    if (frame.type === 'viewer.close') this.closed = true;
    if (frame.type === 'viewer.bytes') {
      this.received += frame.bytes.length;
      this.screen.write(this.#decoder.write(frame.bytes));
      if (!this.stalled) this.resume();
    }
    if (frame.type !== 'viewer.to') return;
    if (frame.frame.type === 'exit') this.exitCode = frame.frame.code;
    if (frame.frame.type === 'snapshot') {
      const { cols, rows } = frame.frame;
      this.snapshots.push({ cols, rows });
      [this.screen, this.#decoder] = [new Screen(), new StringDecoder()];
      this.screen.terminal.resize(cols, rows);
      this.screen.terminal.onData((answer) => this.type(answer));
    }
  }

  resume() {
    this.stalled = false;
    this.send({ type: 'viewer.from', viewer: this.viewer, frame: { type: 'ack', bytes: this.received } });
  }

  type(keys: string) {
    this.send({ type: 'viewer.bytes', viewer: this.viewer, bytes: Buffer.from(keys) });
  }

  resize(cols: number, rows: number) {
    this.send({ type: 'viewer.from', viewer: this.viewer, frame: { type: 'resize', cols, rows } });
  }
}
