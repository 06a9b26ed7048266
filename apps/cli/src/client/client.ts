import { ErrorBody, Failure, Page, parseJson } from '@farhand/protocol';
import { readPairing } from '@farhand/runner/state';
import type { z } from 'zod';

/** Longer than the server waits for a launch, so that its own diagnosis arrives first. */
const REQUEST_DEADLINE_MS = 90_000;

/** The HTTP API, as one member. */
export class Client {
  readonly url: string;
  readonly token: string;

  constructor({ url, token }: { url: string; token: string }) {
    this.url = url;
    this.token = token;
  }

  get<Result>(path: string, schema: z.ZodType<Result>): Promise<Result> {
    return this.request('GET', path, schema);
  }

  post<Result>(path: string, schema: z.ZodType<Result>, body: object = {}): Promise<Result> {
    return this.request('POST', path, schema, JSON.stringify(body));
  }

  /** Every page of a list. */
  async list<Item>(path: string, item: z.ZodType<Item>): Promise<Item[]> {
    let page = await this.get(path, Page(item));
    const items = page.items;
    while (page.next !== null) {
      page = await this.get(
        `${path}${path.includes('?') ? '&' : '?'}after=${encodeURIComponent(page.next)}`,
        Page(item),
      );
      items.push(...page.items);
    }
    return items;
  }

  private async request<Result>(
    method: string,
    path: string,
    schema: z.ZodType<Result>,
    body?: string,
  ): Promise<Result> {
    const response = await fetch(this.url + path, {
      method,
      body,
      headers: { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' },
      signal: AbortSignal.timeout(REQUEST_DEADLINE_MS),
    }).catch((error: Error) => this.unreachable(error));
    const answer = parseJson(await response.text());

    const result = schema.safeParse(answer);
    if (response.ok && result.success) return result.data;
    const error = ErrorBody.safeParse(answer).data?.error;
    if (error?.code === 'unauthorized') {
      const remedy = `Get a valid one from its operator, and run \`farhand login ${this.url} --token TOKEN\`.`;
      throw new Failure(error.code, `${this.url} does not accept this token. ${remedy}`);
    }
    if (error) throw new Failure(error.code, error.message);
    const cause = `${this.url} did not answer as a Farhand server (HTTP ${response.status}).`;
    throw new Failure('unavailable', `${cause} Check the address, and that the server is running.`);
  }

  private unreachable(error: Error): never {
    const cause = error.cause as NodeJS.ErrnoException | undefined;
    const reason = cause?.code ?? cause?.message ?? error.message;
    const remedy = 'Check the address, or start it with `farhand up` or `farhand server`.';
    throw new Failure('unavailable', `Cannot reach the server at ${this.url} (${reason}). ${remedy}`, { cause: error });
  }
}

/** The server that this home signed in to. */
export function signedInClient(home: string): Client {
  const pairing = readPairing(home);
  if (!pairing) {
    throw new Failure('unauthorized', 'This machine is not signed in. Run `farhand up`, or `farhand login URL`.');
  }
  return new Client(pairing);
}
