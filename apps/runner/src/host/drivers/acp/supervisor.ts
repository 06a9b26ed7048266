import { type ClientConnection, RequestError } from '@agentclientprotocol/sdk';
import { maskSecrets } from '@farhand/protocol';
import { endTree } from '../../../os/end-tree.ts';
import { resultWithin } from '../../../os/result-within.ts';
import { type AcpSpec, AUTH_REQUIRED } from '../../acp-contract.ts';
import type { JournalWriter } from '../../journal-writer.ts';
import { AgentFault } from './budget.ts';
import { wordsOf } from './open-conversation.ts';
import type { PipedProgram } from './piped-program.ts';

export const STDERR_CHARACTERS = 1000;
const CAUSE_CHARACTERS = 800;
/** An agent that closes its output exits within this, and what it had written is read within this of its exit. */
const EXIT_LAG_MS = 1500;

interface Parts {
  spec: AcpSpec;
  program: PipedProgram;
  journal: JournalWriter;
}

/** Ends an agent that breaks the protocol badly, and puts what went wrong in words. Each cause follows the agent's name. */
export class Supervisor {
  /** How to sign it in, as a sentence. */
  login = 'Sign in to it on that machine.';
  readonly #parts: Parts;
  /** The first slip of each kind. */
  readonly #slips = new Map<string, string>();
  #acp: ClientConnection | undefined;
  #fault: { cause: string; ended: Promise<unknown> } | undefined;
  #hasLaunched = false;
  #isExitExpected = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Settles once the agent has exited and all that it wrote has been heard, with the cause if nobody asked it to. */
  async watch(acp: ClientConnection): Promise<string | undefined> {
    this.#acp = acp;
    void acp.closed.then(() => this.#closed(acp.signal.reason));
    const code = await this.#parts.program.exited;
    const isExpected = this.#isExitExpected;
    this.expectExit();
    await resultWithin(EXIT_LAG_MS, acp.closed);
    acp.close();
    await this.#fault?.ended;
    if (isExpected && !this.#fault) return undefined;
    const cause = this.#fault?.cause ?? (code === null ? 'could not be run.' : `exited with code ${code}.`);
    const junk = !this.#hasLaunched && this.#slips.get('junk');
    return this.#withStderr(junk ? `${cause} It ${junk} Check that this command speaks ACP.` : cause);
  }

  launched(): void {
    this.#hasLaunched = true;
    for (const words of this.#slips.values()) this.#tell(words);
  }

  expectExit(): void {
    this.#isExitExpected = true;
  }

  slipped(kind: string, words: string): void {
    if (this.#slips.has(kind)) return;
    this.#slips.set(kind, words);
    if (this.#hasLaunched) this.#tell(words);
  }

  /** Undefined if the work found a fault. */
  guard<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.end(this.inWords(error));
      return undefined;
    }
  }

  inWords(error: unknown): string {
    if (error instanceof AgentFault) return error.message;
    if (!(error instanceof RequestError)) return `could not be followed (${error}).`;
    const said = maskSecrets(wordsOf(error)).slice(0, CAUSE_CHARACTERS).replace(/\.$/, '');
    return error.code === AUTH_REQUIRED ? `needs a login (${said}). ${this.login}` : `refused: ${said}.`;
  }

  end(cause: string): void {
    if (this.#fault || this.#isExitExpected) return;
    this.#fault = { cause, ended: endTree(this.#parts.program.id, this.#parts.spec.sessionId) };
    this.#acp?.close();
  }

  /** For what also happens when the agent dies. Its exit then says more. */
  async endUnlessExiting(cause: string): Promise<void> {
    await resultWithin(EXIT_LAG_MS, this.#parts.program.exited);
    this.end(cause);
  }

  async #closed(reason: unknown): Promise<void> {
    if (reason instanceof AgentFault) this.end(reason.message);
    else await this.endUnlessExiting('closed its output, so Farhand stopped it.');
  }

  #tell(words: string): void {
    const text = this.#withStderr(`${words} Farhand passes over such lines.`);
    this.#parts.journal.note({ type: 'notice', code: 'agent_fault', text });
  }

  #withStderr(words: string): string {
    const printed = this.#parts.program.lastOutput(STDERR_CHARACTERS);
    const whole = `${this.#parts.spec.acp.label} ${words}`;
    return printed ? `${whole} The end of its stderr:\n${printed}` : whole;
  }
}
