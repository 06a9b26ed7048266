/** A pid is reused; together with its start time it is unique. */
export interface ProcessId {
  pid: number;
  start: string;
}

export interface ProcessRow extends ProcessId {
  parent: number;
  /** The process group in the foreground of its terminal. It is not above 0 where there is no terminal. */
  foreground: number;
  /** The name of its program's file, cut at about 15 bytes. */
  program: string;
}

/** What an operating system tells of its processes. One that has ended is left out, collected or not. */
export interface ProcessTable {
  /** It may block, so it is for a process that has just started. */
  find(pid: number): ProcessRow | undefined;
  /** Cheap enough to ask at every look. */
  isRunning(id: ProcessId): boolean;
  /** The same for a pid that another program recorded, with the start time of /proc if it knew one. */
  mayBeRunning(pid: number, procStart: string | undefined): boolean;
  /** Whether a Ctrl-C in its terminal would reach it. */
  isInForeground(pid: number): boolean;
  /** The variables that it started with. Undefined where they cannot be read exactly. */
  environmentOf(pid: number): NodeJS.ProcessEnv | undefined;
  list(): Promise<ProcessRow[]>;
  /** The pids whose environment holds `assignment`, given as NAME=value. */
  pidsWith(assignment: string): Promise<number[]>;
}
