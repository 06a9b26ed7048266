import type { ScheduleRow } from '@farhand/db';
import { Failure, MASK, maskSecrets, storable } from '@farhand/protocol';
import type { InOrg } from '../../platform/context.ts';
import { seal, unseal } from '../../platform/sealed.ts';

type Stored = Pick<ScheduleRow, 'objective' | 'sealedObjective'>;

/** Every run needs the secrets in it again, so they are kept encrypted. */
export async function storeObjective(ctx: InOrg, typed: string, before?: Stored): Promise<Stored> {
  const whole = storable(typed);
  if (whole === before?.objective) return { objective: whole, sealedObjective: before.sealedObjective };
  if (before?.sealedObjective && whole.includes(MASK))
    throw new Failure(
      'invalid_request',
      `The objective has ${MASK} where a secret was. Type that again, or take it out.`,
    );
  const objective = maskSecrets(whole);
  return { objective, sealedObjective: objective === whole ? null : await seal(ctx, whole) };
}

export async function wholeObjective(ctx: InOrg, { objective, sealedObjective }: Stored): Promise<string> {
  const whole = sealedObjective ? await unseal<string>(ctx, sealedObjective) : objective;
  if (whole) return whole;
  throw new Failure(
    'conflict',
    "The server's secret has changed, so the secret in its objective is lost. Type it again.",
  );
}
