import type { ErrorCode } from './errors.ts';

/** An expected failure. Its message is one line for a person: the cause, then the remedy. */
export class Failure extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'Failure';
    this.code = code;
  }
}
