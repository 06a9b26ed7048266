import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { TerminalSize } from '@farhand/protocol';
import { type IPty, spawn } from 'node-pty';
import { hasCode } from '../../../os/files.ts';
import { PLATFORM } from '../../../os/platform.ts';
import { identify, type ProcessId } from '../../../os/processes.ts';
import type { HostSpec } from '../../contract.ts';

const MAX_UNWRITTEN_BYTES = 4 * 1024 * 1024;
/** A program that is not reading is tried again this often. */
const RETRY_MS = 5;
/** Far more than a terminal buffers. Only a surviving child can write past it. */
const MAX_DRAIN_READS = 256;

type UnixPty = IPty & { fd: number; ptsName: string; _socket: Socket };

interface ProgramListener {
  onOutput(text: string): void;
  onExit(code: number): void;
}

/** The engine's process in its PTY. */
export class Program {
  readonly id: ProcessId;
  readonly #pty: UnixPty;
  #unwritten: Buffer = Buffer.alloc(0);
  #retry: NodeJS.Timeout | undefined;
  #open = true;

  constructor({ file, args, cwd, env }: HostSpec, size: TerminalSize, listener: ProgramListener) {
    this.#pty = spawn(file, args, { ...size, cwd, env }) as UnixPty;
    // Unless the other side is held open, a quick exit reads as a hang-up and cuts the output short.
    const otherSide = openSync(this.#pty.ptsName, constants.O_RDWR | constants.O_NOCTTY);
    this.id = identify(this.#pty.pid);
    this.#pty.onData(listener.onOutput);
    this.#pty.onExit(({ exitCode, signal }) => {
      closeSync(otherSide);
      listener.onExit(signal ? 128 + signal : exitCode);
    });

    // node-pty closes its socket on a timer after the exit, whether or not a busy host has read it all.
    const socket = this.#pty._socket;
    const destroy = socket.destroy.bind(socket);
    socket.destroy = (error?: Error): Socket => {
      if (this.#open) this.#drain(socket);
      this.#open = false;
      return destroy(error);
    };
  }

  /** Input that the program has not yet made room for. */
  get unwrittenBytes(): number {
    return this.#unwritten.length;
  }

  get foregroundName(): string | undefined {
    return this.#open && PLATFORM.hostNamesForeground ? this.#pty.process : undefined;
  }

  write(input: string | Uint8Array): void {
    if (this.#unwritten.length + input.length > MAX_UNWRITTEN_BYTES) {
      console.error(`Dropped ${input.length} bytes of input, since the program is not reading.`);
      return;
    }
    this.#unwritten = Buffer.concat([this.#unwritten, Buffer.from(input)]);
    if (!this.#retry) this.#flush();
  }

  discardUnwritten(): void {
    this.#unwritten = Buffer.alloc(0);
  }

  resize({ cols, rows }: TerminalSize): void {
    if (this.#open) this.#pty.resize(cols, rows);
  }

  /** node-pty's own write goes through the thread pool, and spins while the program is not reading. */
  #flush(): void {
    this.#retry = undefined;
    if (!this.#open) return;
    try {
      while (this.#unwritten.length > 0) {
        this.#unwritten = this.#unwritten.subarray(writeSync(this.#pty.fd, this.#unwritten));
      }
    } catch (error) {
      if (!hasCode(error, 'EAGAIN', 'EIO')) throw error;
      this.#retry = setTimeout(() => this.#flush(), RETRY_MS);
    }
  }

  #drain(socket: Socket): void {
    try {
      for (let reads = 0; reads < MAX_DRAIN_READS; reads++) {
        const buffer = Buffer.allocUnsafe(4096);
        const length = readSync(this.#pty.fd, buffer);
        if (length === 0) return;
        socket.push(buffer.subarray(0, length));
      }
    } catch (error) {
      if (!hasCode(error, 'EAGAIN', 'EIO')) throw error;
    }
  }
}
