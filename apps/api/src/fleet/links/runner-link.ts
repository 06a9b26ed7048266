import type { Params, Result, RunnerMethods, StreamTarget, ViewerFrame, ViewerLinkFrame } from '@farhand/protocol';
import type { OpenedStream } from '@farhand/protocol/streams';

/** The server's end of a terminal viewer, as its link sees it. */
export interface LinkViewer {
  receive(frame: ViewerLinkFrame): void;
  linkClosed(): void;
}

/** A viewer's way to its session's host. */
export interface ViewerPort {
  send(frame: { type: 'viewer.bytes'; bytes: Uint8Array } | { type: 'viewer.from'; frame: ViewerFrame }): void;
  /** While the way to the runner is full: what settles once it has cleared. */
  backlog(): Promise<unknown> | undefined;
  close(): void;
}

export interface RequestOptions {
  deadlineMs: number;
  /** Hears the reply of a `model.step` as it is written. */
  onText?(text: string): void;
}

/** A connected runner, whether its socket is on this node or on another. */
export interface RunnerLink {
  readonly connectedAt: number;
  readonly heardAt: number;
  /** Rejects with the runner's own `Failure`, or with `Unanswered`. */
  request<Method extends keyof RunnerMethods>(
    method: Method,
    params: Params<RunnerMethods, Method>,
    options: RequestOptions,
  ): Promise<Result<RunnerMethods, Method>>;
  attach(sessionId: string, viewer: LinkViewer): ViewerPort;
  /** Rejects as `request` does. */
  openStream(target: StreamTarget): Promise<OpenedStream>;
}
