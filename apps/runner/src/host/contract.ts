import type {
  AskAnswer,
  AskOutcome,
  Continuity,
  EndReason,
  EventData,
  Notice,
  ScreenFrame,
  TaskCall,
  TaskChange,
  TaskReply,
  TerminalSize,
  ViewerFrame,
} from '@farhand/protocol';
import type { ProcessId } from '../os/processes.ts';
import type { SessionFiles } from '../state/layout.ts';

/**
 * The version of the socket protocol and the journal. A host outlives upgrades of the daemon, so the
 * shapes here only grow. A host puts its version first in its journal, and a daemon asks of it only
 * what that version has.
 */
export const HOST_VERSION = 1;

/** When a process counts as launched. One that exits before then has failed to launch. */
export interface LaunchRule {
  /** It has drawn something and then kept still this long. A hook call also counts. */
  stillMs: number;
  /** It has merely stayed alive this long. */
  limitMs: number;
  /** It has turned on bracketed paste, as a line editor does at its prompt. */
  atPrompt: boolean;
}

/** Something that a program says in an OSC sequence. Each change is journaled as a hook call of `{value}`. */
export interface Signal {
  name: string;
  codes: number[];
  /** Its first group is the value. A sequence that it does not match is passed over. */
  pattern: string;
}

/** How to find a program's input box, as patterns. */
export interface InputBox {
  /** Matches the screen, with lines trimmed at the end, unless a dialog shows. Its first group is the box. */
  present: string;
  /** Matches a box that holds no text. */
  empty: string;
}

/** A JSON file, `<folder>/<pid>.json`, in which an engine says what it is doing. */
export interface StatusFile {
  folder: string;
  /** Each change to one of these is journaled, as a call of `STATUS_FILE_HOOK` with `folder` added. */
  fields: string[];
}
export const STATUS_FILE_HOOK = 'StatusFile';
/** What is read on an engine's screen, or heard from an ACP agent, is journaled as a call of this hook. */
export const READINGS_HOOK = 'Readings';

/** Reaches the host on its standard input, since the environment may hold the person's keys. */
export interface HostSpec {
  sessionId: string;
  files: SessionFiles;
  socket: string;
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  size?: TerminalSize;
  launch: LaunchRule;
  signals?: Signal[];
  statusFile?: StatusFile;
  /** A shell command that runs in the terminal before the engine, with these variables added. */
  setup?: { command: string; env: Record<string, string> };
}

/** What a session was launched as. */
export interface SessionRecord {
  id: string;
  engine: string;
  cwd: string;
  socket: string;
  /** The folder that its host runs from. */
  runtime: string;
  createdAt: number;
  conversationId: string | null;
  continuity: Continuity;
  /** The `farhand run` that asked for the session finds it by this. */
  ticket?: string;
  /** Goes before the first message. */
  brief?: string;
  /** The commit that its changes are shown against. A resumed session keeps it. */
  base?: string;
  /** The repo that it was started in. Older records do not say. */
  repoPath?: string;
  /** The session that it goes on from, in the same folder. */
  follows?: string;
  /** Its checkout's own git folder. */
  gitDir?: string;
  /** Why the conversation that was asked for is not continued. */
  obstacle?: string;
  /** Why the agent has no task tools. */
  taskObstacle?: string;
  /** The conversation that it began as a copy of, and the size of that one's transcript at the time. */
  forkOf?: { conversationId: string; file: string; size: number };
  /** A mode that has no flag, so Farhand enters it with keys before the first message. */
  modeToEnter?: string;
  /** Where the engine keeps its own state, as of this launch. */
  engineHome?: string;
  /** For an engine that the machine's owner added, and may since have removed. */
  custom?: { label: string; agent: boolean; acp?: boolean };
  /** The record could not be read, and this is a placeholder, so that the session can be ended. */
  damaged?: boolean;
}

/** What only the launch itself could settle. It outranks the session's record. */
export type LaunchOutcome = Partial<Pick<SessionRecord, 'conversationId' | 'continuity' | 'obstacle'>>;

export interface Typing {
  /** Each is one paste, bracketed if the program has asked for that. Enter follows the last. */
  pastes: string[];
  /** Between one write and the next. */
  pauseMs: number;
  /** Text with no line break or tab goes as plain keys, which any program can read. */
  plainLines?: boolean;
  /** Each write waits to see it, and Enter to see text in it. */
  box?: InputBox;
  /** The engine will not record this command. It counts as entered once the box no longer holds it. */
  unrecorded?: boolean;
  /** The box may keep this command for as long as it takes to load a conversation. */
  slow?: boolean;
  /** Checked before each write. Typing stops if the file matches the pattern. */
  abortIf?: { file: string; pattern: string; reason: string };
}

export interface OutgoingMessage {
  id: string;
  text: string;
  /** What is typed, if that is not `text`. */
  typed?: string;
  briefed?: boolean;
  /** No evidence will come, so typing it is delivery. */
  unrecorded?: boolean;
  /** The engine takes it as a command of its own. */
  command?: boolean;
}

export interface StopCause {
  reason: 'stopped' | 'idle';
  idleSeconds?: number;
  /** Why, if the runner itself stopped it. */
  detail?: string;
}

/** A JSON file in which an engine says that it shows a dialog, by `field` having `value`, and since when. */
export interface DialogFile {
  path: string;
  field: string;
  value: string;
  sinceField: string;
}

/** What a waiting hook wants from a person. */
export interface RaisedAsk extends Omit<EventData<'ask.raised'>, 'id'> {
  /** A digest of the tool call, the same as `toolRan` gets. */
  call: string;
  /** When the hook's process began. */
  startedAt: number;
  caller?: number;
  /** Absent for an engine that hides its own dialog while the hook waits. */
  dialogFile?: DialogFile;
}

export type JournalBody =
  | { type: 'host'; version: number; host: ProcessId }
  | { type: 'setup'; command: string; process: ProcessId }
  | ({ type: 'setupEnded' } & EventData<'setup.finished'>)
  | { type: 'spawned'; engine: ProcessId }
  | ({ type: 'launched' } & LaunchOutcome)
  /** `keyAt` is when a person had last pressed a key. */
  | ({ type: 'hook'; keyAt?: number } & HostMethods['hook']['params'])
  | ({ type: 'notice' } & Notice)
  | ({ type: 'ask' } & EventData<'ask.raised'>)
  /** On disk before the hook has the answer. One that is `handedOver` still waits, in the terminal alone. */
  | ({ type: 'settled'; handedOver?: boolean } & AskOutcome)
  /** On disk before the first byte is typed. */
  | ({ type: 'typing' } & OutgoingMessage)
  /** A message of answers, on disk before it goes into a tool's result or beside a prompt. */
  | ({ type: 'shown'; toolCallId?: string; keyAt: number } & OutgoingMessage)
  | { type: 'task'; change: TaskChange }
  /** With `refused`, Enter was never pressed. */
  | { type: 'typed'; id: string; refused?: string }
  | { type: 'exit'; reason: EndReason; exitCode: number | null; detail?: string; idleSeconds?: number };

/** `at` is in epoch milliseconds, as are all times here. */
export type JournalEntry = JournalBody & { at: number };

export interface HostState {
  outputAt: number;
  /** When a person last pressed a key, or 0. */
  keyAt: number;
  /** Going by the keys alone, a person has begun a line and not finished it. */
  halfTyped: boolean;
  /** The program has asked for bracketed paste. Older hosts do not say. */
  takesPastes?: boolean;
  /** That line, as the screen shows it. */
  line?: string;
  /** The host is typing a message. */
  typing: boolean;
  visibleViewers: number;
  /** The program in the terminal's foreground, on a system that has no /proc to read it from. */
  foregroundName?: string;
  /** Its screen is so small that an engine may cut its dialogs short. */
  isCramped?: boolean;
  resizedAt?: number;
  /** How much the host has written to its journal, not counting the exit. Older hosts do not say. */
  journalBytes?: number;
  /** Calls of the agent's that are waiting for the server. */
  taskCalls?: TaskCall[];
  /** The screen. `solid` is a row without its dim text, such as a placeholder. */
  rows: { text: string; solid: string }[];
}

export interface HostMethods {
  state: { params: object; result: HostState };
  screen: { params: { waitMs: number }; result: { text: string } };
  /** Answers once the journal has the id. Not taken if a key was pressed after `keyAt`. */
  type: { params: { message: OutgoingMessage; typing: Typing; keyAt: number }; result: { taken: boolean } };
  /** Answers once the journal has the exit. */
  stop: { params: StopCause; result: object };
  /** `caller` is the pid that ran the hook. While the first caller lives, any other is a nested run, and is ignored. */
  hook: {
    params: {
      name: string;
      payload: Record<string, unknown>;
      caller?: number;
      /** It is dropped if the last call of that name said the same. */
      onlyChanges?: boolean;
    };
    result: object;
  };
  /** Presses keys that leave no text on the input line, as to erase it or to work a menu. Not taken if a key was pressed after `keyAt`. */
  erase: { params: { keys: string; keyAt: number }; result: { taken: boolean } };
  /** Waits for a person, for as long as this connection lasts. With no answer, the engine decides by itself. */
  ask: { params: RaisedAsk; result: { answer?: AskAnswer } };
  /** Not taken if that ask has been settled. With `refused`, it stays open for another answer. */
  answer: {
    params: Pick<AskOutcome, 'id' | 'answeredBy'> & { answer: AskAnswer };
    result: { taken: boolean; refused?: string };
  };
  /** These two are for an agent with no terminal. A change is answered once the journal has it. */
  interrupt: { params: object; result: object };
  steer: { params: { model?: string; mode?: string }; result: { refused?: string } };
  /** The engine has run this tool call. */
  toolRan: { params: { call: string }; result: object };
  /** Answers once the journal has it. */
  notice: { params: Notice; result: object };
  /** Answers with the server's reply, or in time without it. `mayInherit` asks even if no task is known. */
  task: {
    params: { call: TaskCall; toolCallId?: string; mayInherit?: boolean; caller?: number };
    result: Pick<TaskReply, 'text' | 'isError'>;
  };
  taskReply: { params: { id: string; reply: TaskReply }; result: object };
}

/** A connection that opens with `view` is one viewer, and its binary frames are terminal bytes. */
export type ToHost =
  | { type: 'request'; id: number; method: keyof HostMethods; params: unknown }
  | { type: 'subscribe' }
  /** With `ownTerminal`, it draws in a person's own terminal, of that size. */
  | { type: 'view'; ownTerminal?: TerminalSize }
  | ViewerFrame;

/** Subscribers get `changed` when the journal, the screen or the state may have changed. */
export type FromHost =
  { type: 'answer'; id: number; result?: unknown; error?: string } | { type: 'changed' } | ScreenFrame;
