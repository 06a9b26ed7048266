import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from '@farhand/protocol';
import { identify, type ProcessId } from '../../../os/processes.ts';
import type { HostSpec } from '../../contract.ts';
import { endOf } from './end-of.ts';
import { withoutReceipts } from './receipt.ts';

/** More than is ever quoted, so that a secret is whole when it is masked. */
const KEPT_CHARACTERS = 64 * 1024;
/** A child that it left behind may hold its pipes open. */
const DRAIN_MS = 1000;

/** A program with no terminal. It keeps the end of what that prints on its standard error. */
export class PipedProgram {
  readonly child: ChildProcessWithoutNullStreams;
  /** Undefined if it could not be started. */
  readonly id: ProcessId | undefined;
  /** Settles with its exit code, once what it printed has been read. */
  readonly exited: Promise<number | null>;
  #printed = '';

  constructor({ file, args, cwd, env }: Pick<HostSpec, 'file' | 'args' | 'cwd' | 'env'>) {
    // In a group of its own, so that a signal to its group spares the host.
    this.child = spawn(file, args, { cwd, env, detached: true });
    this.id = this.child.pid === undefined ? undefined : identify(this.child.pid);
    this.child.stdin.on('error', (error) => console.error('The program has closed its input.', error));
    this.keep(this.child.stderr);
    this.exited = new Promise((resolve) => {
      const settle = (code: number | null, signal: NodeJS.Signals | null): void =>
        resolve(signal ? 128 + constants.signals[signal] : code);
      this.child.on('close', settle).on('exit', (code, signal) => setTimeout(settle, DRAIN_MS, code, signal));
      this.child.on('error', (error) => {
        this.#printed += error.message;
        resolve(null);
      });
    });
  }

  keep(stream: Readable): void {
    stream.setEncoding('utf8').on('data', (text: string) => {
      this.#printed = (this.#printed + text).slice(-KEPT_CHARACTERS);
    });
  }

  /** Masked, and with a mark where it is cut. */
  lastOutput(characters: number): string {
    const text = maskSecrets(withoutReceipts(stripVTControlCharacters(this.#printed))).trim();
    return endOf(text, characters);
  }
}
