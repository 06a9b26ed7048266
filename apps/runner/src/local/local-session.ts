import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import type { ScreenFrame, TerminalSize } from '@farhand/protocol';
import { Channel, type ChannelListener } from '../host/channel.ts';
import type { SessionRecord, ToHost } from '../host/contract.ts';
import { ifPresent } from '../os/files.ts';
import { type ExitEntry, History } from '../sessions/history.ts';
import { readRecords } from '../sessions/records.ts';
import { sessionFiles } from '../state/layout.ts';

/** A session as a terminal on its own machine reaches it: through its host, with no daemon and no server. */
export class LocalSession {
  readonly record: SessionRecord;
  readonly #home: string;
  readonly #history: History;

  constructor(home: string, record: SessionRecord) {
    this.record = record;
    this.#home = home;
    this.#history = new History(sessionFiles(home, record.id));
  }

  static find(home: string, matches: (record: SessionRecord) => boolean): LocalSession | undefined {
    const record = readRecords(home).find(matches);
    return record && new LocalSession(home, record);
  }

  /** Its host is listening, or has been. */
  get hasSpawned(): boolean {
    return this.#history.catchUp().engine !== undefined;
  }

  get exit(): ExitEntry | undefined {
    return this.#history.catchUp().exit;
  }

  get lastScreen(): string {
    return ifPresent(() => readFileSync(sessionFiles(this.#home, this.record.id).screen, 'utf8')) ?? '';
  }

  /** Joins as the viewer who owns the size. */
  view(size: TerminalSize, listener: ChannelListener<ScreenFrame>): Channel<ScreenFrame, ToHost> {
    const channel = new Channel<ScreenFrame, ToHost>(connect(this.record.socket), listener);
    channel.send({ type: 'view', ownTerminal: size });
    channel.send({ type: 'resize', ...size, claim: true });
    return channel;
  }
}
