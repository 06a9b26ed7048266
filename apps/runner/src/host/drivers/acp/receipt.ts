import { type ClientContext, RequestError } from '@agentclientprotocol/sdk';

/** No agent has this method. */
const METHOD = '_farhand/receipt';
/** How the SDK in an agent logs a request that it refuses. */
const LOGGED_REFUSAL = /^Error handling request \{[\s\S]{0,400}?^\}$\n?/gm;

/** ACP does not acknowledge a prompt. But an agent that refuses the request after it has read that far. */
export function askForReceipt(agent: ClientContext, onReceipt: () => void): void {
  agent.request(METHOD, {}).then(onReceipt, (error: unknown) => error instanceof RequestError && onReceipt());
}

/** An agent's log, less what Farhand's own requests for receipts put there. */
export function withoutReceipts(log: string): string {
  return log.replace(LOGGED_REFUSAL, (entry) => (entry.includes(METHOD) ? '' : entry));
}
