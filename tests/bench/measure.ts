import { expect } from 'vitest';

export const ROUNDS = Number(process.env.FARHAND_BENCH_ROUNDS ?? 5);

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each contender's median. They take turns, and each round starts with another, so that noise falls on all. */
export async function interleaved<Name extends string>(contenders: Record<Name, () => Promise<number>>) {
  const names = Object.keys(contenders) as Name[];
  const readings = names.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const index = (round + turn) % names.length;
      readings[index].push(await contenders[names[index]]());
    }
  }
  return Object.fromEntries(names.map((name, index) => [name, median(readings[index])])) as Record<Name, number>;
}

type Target = { atMost: number; aim?: number } | { atLeast: number; aim?: number };

/** Prints one row of the results. A miss fails the run, after the other rows are measured. */
export function report(measure: string, value: number, target: Target | undefined, detail: string) {
  if (!target) return console.log(`no limit | ${measure}: ${Number(value.toPrecision(3))} | ${detail}`);
  const upper = 'atMost' in target;
  const bound = upper ? target.atMost : target.atLeast;
  const reaches = (limit: number) => (upper ? value <= limit : value >= limit);
  const verdict = !reaches(bound) ? 'MISS' : target.aim !== undefined && reaches(target.aim) ? 'aim' : 'met';
  const aim = target.aim === undefined ? '' : `, aim ${target.aim}`;
  console.log(
    `${verdict} | ${measure}: ${Number(value.toPrecision(3))} (${upper ? '≤' : '≥'} ${bound}${aim}) | ${detail}`,
  );
  expect.soft(reaches(bound), measure).toBe(true);
}
