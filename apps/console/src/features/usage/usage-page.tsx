import './usage.css';
import type { UsageReport } from '@farhand/protocol';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { ChartColumn } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { watched } from '../../api/watched.ts';
import { Page } from '../../shared/page/page.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Empty, Pending } from '../../ui/empty.tsx';
import { Select } from '../../ui/form.tsx';
import { Chart } from './chart.tsx';
import { Cost, dayName, Tokens, tokensOf } from './figures.tsx';
import { SpendTable } from './spend-table.tsx';

const PERIODS = { 7: 'Last 7 days', 30: 'Last 30 days', 90: 'Last 90 days', 365: 'Last year' };
const NO_MODEL = 'an unnamed model';

function PriceNote({ prices, total, models }: UsageReport): ReactNode {
  if (prices.error) {
    return (
      <Callout tone="bad" title="New replies get no cost until the server's operator mends the price file">
        <p>{prices.error}</p>
      </Callout>
    );
  }
  if (total.unpriced === 0) return null;
  if (prices.pending) {
    return (
      <Callout tone="warn">
        <p>Earlier replies are still being priced, so the cost will rise over the next few minutes.</p>
      </Callout>
    );
  }
  const names = models.filter(({ unpriced }) => unpriced > 0).map(({ model }) => model ?? NO_MODEL);
  return (
    <Callout tone="warn">
      <p>
        The cost leaves out <Tokens count={total.unpriced} /> tokens that have no known price, from {names.join(', ')}.
        The server's operator can add prices in the file that <code>FARHAND_PRICES</code> names.
      </p>
    </Callout>
  );
}

function Report(report: UsageReport): ReactNode {
  const { total, days, repos, sessions, sessionCount, chats, chatCount, chatTotal, models } = report;
  if (sessionCount + chatCount === 0) {
    return (
      <Empty icon={ChartColumn} title="No tokens in this period">
        <p>Start an agent or a chat and its tokens are counted here, or choose a longer period.</p>
      </Empty>
    );
  }
  const figures = {
    'Estimated cost': <Cost spend={total} />,
    Tokens: <Tokens count={tokensOf(total)} />,
    Sessions: sessionCount,
    ...(chatCount > 0 && { Chats: chatCount }),
  };
  const byRepo = repos.map((spend) => ({ key: spend.id, name: spend.name, note: `on ${spend.runnerName}`, spend }));
  const inNoRepo = chatCount > 0 ? [{ key: 'chats', name: 'Your chats', note: 'in no repo', spend: chatTotal }] : [];
  return (
    <div className="column">
      <dl className="usage-totals">
        {Object.entries(figures).map(([label, figure]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <PriceNote {...report} />
      <Chart days={days} />
      <SpendTable
        heading="Repo"
        rows={[...byRepo, ...inNoRepo].sort((one, other) => tokensOf(other.spend) - tokensOf(one.spend))}
      />
      <SpendTable
        heading="Session"
        note={sessionCount > sessions.length ? `These are the largest of ${sessionCount} sessions.` : undefined}
        rows={sessions.map((spend) => ({
          key: spend.id,
          name: spend.deleted ? (
            <span className="spend-deleted">Deleted {spend.engineLabel} session</span>
          ) : (
            <Link to="/sessions/$sessionId" params={{ sessionId: spend.id }}>
              {spend.title ?? spend.engineLabel}
            </Link>
          ),
          note: spend.repoName,
          spend,
        }))}
      />
      <SpendTable
        heading="Chat"
        note={chatCount > chats.length ? `These are the largest of ${chatCount} chats.` : undefined}
        rows={chats.map((spend) => ({
          key: spend.id,
          name: spend.deleted ? (
            <span className="spend-deleted">Deleted chat</span>
          ) : (
            <Link to="/chats/$chatId" params={{ chatId: spend.id }}>
              {spend.title ?? 'New chat'}
            </Link>
          ),
          spend,
        }))}
      />
      <SpendTable
        heading="Model"
        rows={models.map((spend) => ({ key: spend.model ?? '', name: spend.model ?? NO_MODEL, spend }))}
      />
      <SpendTable
        heading="Day"
        rows={days
          .filter((spend) => tokensOf(spend) > 0)
          .map((spend) => ({ key: spend.day, name: dayName(spend.day), spend }))
          .reverse()}
      />
      <p className="hint">
        Days are in {report.timeZone}. Costs are estimates from API list prices as of {report.prices.asOf}, or the
        operator's own. A reply keeps the price that it first got. A subscription is billed differently.
      </p>
    </div>
  );
}

export function UsagePage(): ReactNode {
  const [days, setDays] = useState('30');
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const { data, error } = useQuery({
    queryKey: ['usage', days],
    queryFn: watched((api) => api.call('GET /v1/usage', { query: { days: Number(days), timeZone } })),
    placeholderData: keepPreviousData,
  });
  const period = (
    <Select bare label="Period" options={PERIODS} value={days} onChange={({ target }) => setDays(target.value)} />
  );
  return (
    <Page title="Usage" actions={period} scrolls>
      {data ? <Report {...data} /> : <Pending error={error} />}
    </Page>
  );
}
