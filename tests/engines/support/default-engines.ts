import { claudeScratch, codexScratch, geminiScratch } from './scratch.ts';
import type { ModelRequest, Refusal } from './script.ts';

/** Gemini CLI takes tens of seconds to start on a busy machine. */
export const STARTUP = { timeout: 120_000 };

/** The word after the last `Say` that the model was sent, or `Done.` */
export const said = ({ prompt }: ModelRequest): string => [...prompt.matchAll(/Say (\w+)/g)].at(-1)?.[1] ?? 'Done.';

/** Gemini CLI meets this with a dialog. */
export const DAILY_QUOTA: Refusal = {
  status: 429,
  message: 'Over quota',
  error: {
    status: 'RESOURCE_EXHAUSTED',
    details: [
      {
        '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
        violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel-FreeTier' }],
      },
    ],
  },
};

const seconds = (time: Date): number => time.getTime() / 1000;

const codexQuota = (usedPercent: number, resetsAt: Date) => ({
  'x-codex-primary-used-percent': String(usedPercent),
  'x-codex-primary-window-minutes': '300',
  'x-codex-primary-reset-at': String(seconds(resetsAt)),
});

/** Each CLI under its default model, with the refusals that its maker's API gives. */
export const DEFAULT_ENGINES = {
  claude: {
    scratch: (model) => claudeScratch({ ...model, subscription: true }),
    // Its default under a subscription of an unknown plan.
    model: 'claude-sonnet-5-6',
    mode: 'manual',
    quotaHeaders: (resetsAt: Date) => ({
      'anthropic-ratelimit-unified-status': 'allowed',
      'anthropic-ratelimit-unified-5h-utilization': '0.25',
      'anthropic-ratelimit-unified-5h-reset': String(seconds(resetsAt)),
    }),
    takesBack: true,
    usageLimit: (resetsAt: Date): Refusal => ({
      status: 429,
      message: 'Limited',
      error: { type: 'rate_limit_error' },
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
        'anthropic-ratelimit-unified-reset': String(seconds(resetsAt)),
      },
    }),
  },
  codex: {
    scratch: (model) => codexScratch({ ...model, defaultModel: true }),
    model: 'gpt-6.3-astra',
    mode: 'read-only',
    quotaHeaders: (resetsAt: Date) => codexQuota(25, resetsAt),
    takesBack: undefined,
    usageLimit: (resetsAt: Date): Refusal => ({
      status: 429,
      message: 'Limited',
      error: { type: 'usage_limit_reached', code: undefined, resets_at: seconds(resetsAt) },
      headers: codexQuota(100, resetsAt),
    }),
  },
  gemini: {
    scratch: geminiScratch,
    model: 'auto',
    mode: 'default',
    takesBack: true,
    usageLimit: (resetsAt: Date): Refusal => ({
      status: 429,
      message: `You have exhausted your capacity on this model. Your quota will reset after ${Math.ceil(seconds(resetsAt) - Date.now() / 1000)}s.`,
      error: {
        status: 'RESOURCE_EXHAUSTED',
        details: [
          {
            '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
            reason: 'QUOTA_EXHAUSTED',
            domain: 'cloudcode-pa.googleapis.com',
          },
        ],
      },
    }),
  },
};
