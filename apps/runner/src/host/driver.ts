import type { TerminalSize, ViewerFrame } from '@farhand/protocol';
import type { Channel } from './channel.ts';
import type { FromHost, HostMethods, ToHost } from './contract.ts';

export type HostChannel = Channel<ToHost, FromHost>;

/** A driver answers those of the host's requests that mean something for its kind of program. */
export type Requests = {
  [Method in keyof HostMethods]?: (
    params: HostMethods[Method]['params'],
    hungUp: AbortSignal,
  ) => HostMethods[Method]['result'] | Promise<HostMethods[Method]['result']>;
};

/** One connection's view of the terminal. */
export interface TerminalView {
  keys(bytes: Uint8Array): void;
  receive(frame: ViewerFrame): void;
  leave(): void;
}

/** How a host runs its program. It delivers, interrupts, answers and reports, and knows no engine and no socket. */
export interface Driver extends Requests {
  /** Settles once the journal has the exit. */
  readonly ended: Promise<void>;
  /** Absent where there is no terminal. */
  view?(channel: HostChannel, ownTerminal: TerminalSize | undefined): TerminalView;
  /** Settles once the viewers have had time to draw the last output. */
  linger?(): Promise<void>;
}
