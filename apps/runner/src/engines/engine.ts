import type {
  Activity,
  EngineSupports,
  Hold,
  ListDialog,
  ModelBriefing,
  Notice,
  Readings,
  Result,
  RunnerMethods,
} from '@farhand/protocol';
import type { AcpPlan, AgentOffers } from '../host/acp-contract.ts';
import type { HostState, LaunchRule, SessionRecord, Signal, StatusFile, Typing } from '../host/contract.ts';
import type { Environment } from '../os/child.ts';
import type { Foreground } from '../os/foreground.ts';
import type { ProcessId } from '../os/processes.ts';
import type { Conversation } from '../transcripts/conversations.ts';
import type { TranscriptFormat } from '../transcripts/format.ts';
import type { TaskServer } from './task-server.ts';

/** When a session of this runner last ended in that conversation, if one has. */
export type EndedAt = (conversationId: string) => number | undefined;

export interface LaunchRequest {
  /** Farhand's own. */
  home: string;
  cwd: string;
  env: Environment;
  /** A permission mode that the machine's owner allows in the repo. */
  mode: string | undefined;
  /** A model that the machine's owner allows. An engine in a terminal is given it as `--model`. */
  model?: string;
  /** This is the repo's default engine, for which that mode was chosen. */
  isRepoEngine?: boolean;
  /** The program that a hook runs, with the hook's name as its argument. */
  hookPath: string;
  /** Where files sent to the agent land, which it should read without asking. */
  attachments?: string;
  /** The conversation to continue. */
  conversationId: string | undefined;
  /** Fork that conversation: another session of this runner writes to it, or the person asked. */
  inUse: boolean;
  endedAt?: EndedAt;
  /** Set when a person at the machine starts it. Their arguments, which follow the plan's. */
  ownArgs?: string[];
}

export interface LaunchPlan
  extends Pick<SessionRecord, 'conversationId' | 'continuity' | 'engineHome' | 'custom' | 'forkOf' | 'modeToEnter'> {
  args: string[];
  /** Set if it speaks ACP, and so runs with no terminal. */
  acp?: AcpPlan;
  /** Why the conversation that was asked for is not continued. */
  obstacle?: string;
  /** Why it would refuse to start with the task tools. */
  taskObstacle?: string;
  /** A person had cleared that conversation, so a brief would bring back what they dropped. */
  cleared?: boolean;
  statusFile?: StatusFile;
}

export interface HookCall {
  name: string;
  payload: Record<string, unknown>;
  /** The pid that ran the hook, where the engine's hook command passes it. */
  caller?: number;
  at: number;
}

/** All that is known of a running session at one moment. */
export interface Observation {
  record: SessionRecord;
  process: ProcessId;
  state: HostState;
  /** Only for an engine with `readsForeground`. */
  foreground?: Foreground;
  /** The latest call of each hook. */
  hooks: ReadonlyMap<string, HookCall>;
  /** The last message that Farhand began to type. */
  lastMessage?: { text: string; at: number; command?: boolean; refused?: boolean };
  now: number;
}

export interface Status {
  activity: Activity;
  hold: Hold | null;
  /** Goes on the timeline, once for each code. */
  notice?: Notice;
  /** Why the session must be stopped. */
  mustStop?: string;
  /** In a shell, the program that has taken over the terminal. */
  program?: string;
}

/** The text in an engine's input box. */
export interface Draft {
  text: string;
  /** The screen shows only some of it. */
  partial: boolean;
}

export interface DraftReader {
  /** Undefined if the box is empty or hidden. */
  read(seen: Observation): Draft | undefined;
  /** Pressed until the box is empty. They must do no harm in a turn, or to an empty box. */
  eraseKeys: string;
}

/** Says which conversation a session is in, and which file records it. */
export interface Binding {
  conversationId: string;
  file: string;
  cause: string;
  /** The file already holds earlier turns. */
  hasHistory: boolean;
  /** When those turns end, if that is well before this call. */
  since?: number;
  /** When the engine moved to it, if this call may be an old report. */
  enteredAt?: number;
  /** It comes from weaker evidence than a hook, and is used only if the session has had no other binding. */
  fallback?: boolean;
  /** It is repeated, and holds only until the session has been in a conversation. */
  onlyFirst?: boolean;
}

/** What one hook call says. */
export interface HookMeaning {
  binding?: Binding;
  inTurn?: boolean;
  /** A dialog of the kind that a command opens is showing. */
  commandDialog?: boolean;
  readings?: Readings;
  /** The folder that the engine works in. */
  cwd?: string;
  /** The size of the model's context window, in tokens. */
  contextSize?: number;
}

export type ScreenOption = ListDialog['options'][number] & {
  /** It is a text field, or opens an editor, so a card leaves it out. */
  needsTerminal?: boolean;
};

/** A list dialog as the screen shows it. Its title, text and options must not change as its cursor moves. */
export interface ScreenList extends Omit<ListDialog, 'id'> {
  options: ScreenOption[];
  /** What Esc does, in words, if a card should offer that too. */
  cancel?: string;
  /** For a list about a limit, the index of the option that only stops. The failed turn's card then takes its place. */
  stop?: number;
  /** The index of the option that the cursor is on. The arrows move it. */
  cursor: number;
  /** The keys that choose that option, if not Enter. */
  confirm?: string;
}

/** An engine's terminal, for pressing keys on a person's behalf. Each step fails once someone else has pressed a key. */
export interface Controls {
  look(): Promise<Observation>;
  press(keys: string): Promise<void>;
  /** Types one of the engine's own commands at its empty input box, and presses Enter `pauseMs` after it shows there. */
  enter(command: string, readBox: (seen: Observation) => string | undefined, pauseMs?: number): Promise<void>;
  /** Looks until `find` gives something. If it never does, the failure says that the engine did not do `what`. */
  until<Found>(what: string, find: (seen: Observation) => Found | undefined | false): Promise<Found>;
  /** Chooses an option in this list, which must be showing still. It returns once the list has gone. */
  choose(list: ScreenList, index: number | 'cancel'): Promise<void>;
}

/** One of an engine's `/` commands, named without the slash. */
export interface EngineCommand {
  name: string;
  description: string;
  /** What a message must say to run it, if that is not a slash and its name. */
  text?: string;
}

/** An engine's own list of conversations, whoever started them. */
export interface ConversationStore {
  /** Those held in this folder or under it. `running` is null if that cannot be known. */
  list(cwd: string, env: Environment, endedAt?: EndedAt): Promise<(Conversation & { running: boolean | null })[]>;
  /** The folder that a conversation was last in, as the engine recorded it. */
  folderOf(id: string, cwd: string, env: Environment): string | undefined;
  /** The arguments with which a person would pick one up by hand. */
  resumeArgs(id: string, fork: boolean): string[];
}

export interface ChatModelRequest {
  /** The engine's program. */
  file: string;
  /** The program that runs Farhand's own scripts. */
  node: string;
  /** An empty folder, so that no project's instructions or settings apply. */
  cwd: string;
  env: Environment;
  id: string;
  briefing: ModelBriefing;
  onText(text: string): void;
}

/** An engine that runs with no terminal, as a chat's model for one turn. The server runs each tool that it calls. */
export interface ChatModel {
  /** Gives the last call its output, and waits for the next call or the end. */
  step(output: string | undefined): Promise<Result<RunnerMethods, 'model.step'>>;
  stop(): void;
}

/** A CLI that a runner can launch. Each lives in its own folder and is listed in the catalog. */
export interface Engine {
  name: string;
  label: string;
  /** False for a shell, into which prose is never typed. */
  agent: boolean;
  supports: EngineSupports;
  installHint: string;
  /** Where its own installer puts it, relative to the user's home folder. */
  installFolders?: string[];
  /** The variable that moves its settings and transcripts. A service keeps it. */
  homeVariable?: string;
  /** The variables that it sets for its own children. A new session must not inherit them. */
  sessionVariables?: RegExp;
  /** Nobody has run its program with Farhand, and another program may have that name. So it is run only when chosen. */
  untested?: boolean;
  /** For an agent that says what it has when it starts: the same engine, going by that. */
  withOffers?(offers: AgentOffers | undefined): Engine;
  /** Its permission modes. The first asks first. An engine that has them also takes a model. Empty if not yet known. */
  modes?: string[];
  /** None of its modes is known to ask first, so the first is only its own default. */
  mayNotAsk?: boolean;
  /** Those of its modes that allow no more than the first does, and so need no allowing. */
  strictModes?: string[];
  /** Its standard models, which are offered unless the machine's owner lists some. */
  models?: string[];
  launchRule: LaunchRule;
  /** What it says through its terminal, which reaches `readHook` and `status` as hook calls. */
  signals?: Signal[];
  /** How often to look for changes that the host cannot see. */
  pollMs: number;
  /** Its status depends on which process has the terminal. */
  readsForeground?: boolean;
  /** A name to search for, or an absolute path. */
  program(env: Environment): string;
  plan(request: LaunchRequest): LaunchPlan;
  /** The arguments that give it this server's tools, with no approval to ask. */
  taskArgs?(server: TaskServer, request: LaunchRequest): string[];
  status(seen: Observation): Status;
  /** In words, a job that ending the session would cut short. */
  runningJob(seen: Observation): string | undefined | Promise<string | undefined>;
  /** `text` has no control characters but line feeds and tabs. */
  typing(text: string, seen: Observation): Typing;
  /** Whether the engine would take a person's text as a command of its own and not as a prompt. */
  isCommand(text: string): boolean;
  /** Its own commands, and those that the user and the session's project have added. */
  commands?(record: SessionRecord, env: Environment, hooks?: Observation['hooks']): Promise<EngineCommand[]>;
  /** The text that makes it read a file in `folder` along with the message. Undefined if its syntax cannot hold that. */
  mention?(path: string, folder: string): string | undefined;
  /** What only its screen says, such as the mode in a footer. Empty while that is hidden. */
  readScreen?(seen: Observation): Readings;
  /** What it does not report, and is found by looking. By name, each reaches `readHook` as a call whenever it changes. */
  findings?(seen: Observation): Record<string, HookCall['payload'] | undefined>;
  /** The dialog that it waits at, if that is a list from which one option is chosen. */
  readDialog?(seen: Observation): ScreenList | undefined;
  /**
   * Each starts at an empty input box, changes this session alone, and gives what the engine then confirmed. It is
   * present if `supports` says so.
   */
  changeModel?(controls: Controls, model: string): Promise<Readings>;
  changeMode?(controls: Controls, mode: string): Promise<Readings>;
  /** Absent where Farhand cannot read and clear a draft. */
  inputBox?: DraftReader;
  conversations?: ConversationStore;
  /** Present if it supports `chat`. */
  startChatModel?(request: ChatModelRequest): Promise<ChatModel>;
  /** The settings file that turns its hooks off, for this user or in one of these repos, if any does. */
  hooksDisabledBy?(repoPaths: string[], env: Environment): string | undefined;
  /** Absent for an engine that keeps no record, where a completed write is delivery. */
  record?: {
    format: TranscriptFormat;
    /** Where its transcripts are by default, to tell a person. Absent where Farhand keeps the record. */
    usualFolder?: string;
    readHook(call: HookCall, record: SessionRecord): HookMeaning;
    /** Where a transcript is now, for an engine that may move it, or that names it only as it creates it. */
    locate?(conversationId: string, record: SessionRecord, boundFile: string): string | undefined;
    /** For an engine that says only on its screen why a hook blocked the latest prompt. */
    blockReason?(screen: string): string | undefined;
  };
}
