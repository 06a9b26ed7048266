import { afterAll, expect, test } from 'vitest';
import { Transcript } from '../browser/transcript.ts';
import { startStack } from '../support/stack.ts';

const stack = await startStack();
afterAll(() => stack.close());

const LINES = 6000;

test('a long transcript arrives whole and in order when Postgres fails a batch with another behind it', async () => {
  // A sequence is not rolled back, so this fails only the first try.
  await stack.sql.unsafe(`
    create sequence tries;
    create function fail_once() returns trigger language plpgsql security definer as $$ begin
      if nextval('tries') = 1 then raise 'the disk is full'; end if;
      return new;
    end $$;
    create trigger fail_once before insert on events for each row
      when (new.data ->> 'text' = 'line 2000') execute function fail_once()`);
  const id = await new Transcript(stack).lines(1, LINES).watch(LINES);
  const prompts = () => stack.sql`
    select data ->> 'text' as text from events where timeline_id = ${id} and type = 'user.message' order by seq`;
  await expect.poll(async () => (await prompts()).at(-1).text).toBe(`line ${LINES}`);
  expect((await prompts()).map(({ text }) => text)).toEqual(Array.from({ length: LINES }, (_, n) => `line ${n + 1}`));
  expect(await stack.sql`select last_value::int as tries from tries`).toEqual([{ tries: 2 }]);
});
