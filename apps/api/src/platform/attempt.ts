import { Failure } from '@farhand/protocol';

/** Turns an expected failure into a value. Anything else still rejects. */
export async function attempt<Value>(work: Promise<Value>): Promise<Value | Failure> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
