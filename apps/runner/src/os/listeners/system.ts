/** A TCP socket that listens. */
export interface Listener {
  /** Another socket has another, even on the same address and port. */
  id: string;
  /** As `net.connect` takes it. `0.0.0.0` and `::` are the wildcards. */
  address: string;
  port: number;
}

export interface RunningProcess {
  pid: number;
  parent: number;
  /** The value of SESSION_VARIABLE in its environment. */
  sessionId: string | undefined;
}

/** What an operating system tells of its sockets. Nothing here blocks, and what has just ended is left out. */
export interface System {
  listeners(): Promise<Listener[]>;
  processes(): Promise<RunningProcess[]>;
  /** The ids of the sockets that each of these processes has open, by pid. */
  socketsOf(pids: number[]): Promise<Map<number, string[]>>;
  /** The program and its arguments, or the title that the process gave itself. Empty if it has ended. */
  commandLine(pid: number): Promise<string[]>;
}
